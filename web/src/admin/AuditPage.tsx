import { Group } from '@mantine/core';
import { usePaged } from '../api/hooks';
import type { AuditEntry } from '../api/types';
import { byId, Dimmed, ListTable } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';

const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export function AuditPage() {
  const [q] = useSearchParam('q');
  const query = usePaged<AuditEntry>('/audit', { q });
  return (
    <>
      <PageHeader title="Audit log" description="Who did what, newest first." />
      <Group mb="md">
        <SearchInput label="Search the log" />
      </Group>
      <PagedList query={query} filtered>
        {(entries) => (
          <ListTable
            label="Audit log"
            rows={entries}
            rowKey={byId}
            columns={[
              {
                title: 'Time',
                width: 220,
                cell: ({ at }) => <time dateTime={at}>{exactly.format(new Date(at))}</time>,
              },
              { title: 'User', cell: ({ user }) => user || <Dimmed /> },
              { title: 'Action', cell: ({ action }) => action },
              { title: 'Subject', cell: ({ subject }) => <span className="message">{subject}</span> },
              { title: 'Address', cell: ({ address }) => <Dimmed>{address}</Dimmed> },
            ]}
          />
        )}
      </PagedList>
    </>
  );
}
