import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Query } from '../api/client';
import { usePaged } from '../api/hooks';
import type { DocumentSummary } from '../api/types';
import { byId, type Column, ListTable, NameCell } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { RelativeTime } from '../components/RelativeTime';
import { pathOf } from './draft';
import { StatusBadge } from './StatusBadge';

interface Props {
  collection: 'definitions' | 'steps';
  query: Query;
  /** Those between the name and the status. */
  columns: (Column<DocumentSummary> | false)[];
  empty: ReactNode;
}

function changed({ updated_at, updated_by }: DocumentSummary) {
  return (
    <>
      <RelativeTime time={updated_at} />
      <Text size="xs" c="dimmed">
        {updated_by}
      </Text>
    </>
  );
}

export function DocumentList({ collection, query, columns, empty }: Props) {
  const list = usePaged<DocumentSummary>(`/${collection}`, query);
  return (
    <PagedList query={list} filtered={Boolean(query.q)} empty={empty}>
      {(rows) => (
        <ListTable
          label={collection}
          rows={rows}
          rowKey={byId}
          columns={[
            {
              title: 'Name',
              cell: (row) => <NameCell name={row.name} to={pathOf(row)} detail={row.description} />,
            },
            ...columns,
            { title: 'Status', cell: (row) => <StatusBadge document={row} /> },
            { title: 'Changed', cell: changed },
          ]}
        />
      )}
    </PagedList>
  );
}
