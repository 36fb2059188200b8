import { Group } from '@mantine/core';
import { IconListNumbers, IconPlus } from '@tabler/icons-react';
import { usePaged } from '../api/hooks';
import type { Job } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { LinkButton } from '../components/LinkButton';
import { byId, Dimmed, ListTable, NameCell } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { counted } from '../components/quantities';
import { RelativeTime } from '../components/RelativeTime';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';
import { LastRun, pace } from '../runs/status';
import { useProject } from '../session/project';

export function JobsPage() {
  const { project, may } = useProject();
  const [q] = useSearchParam('q');
  const query = usePaged<Job>('/jobs', { project: project.id, q }, { poll: pace(false) });
  const create = may('contributor') && (
    <LinkButton to="/jobs/new" icon={IconPlus}>
      New job
    </LinkButton>
  );
  return (
    <>
      <PageHeader title="Jobs" description="Feeds that run one after another." actions={create} />
      <Group mb="md">
        <SearchInput label="Search jobs" />
      </Group>
      <PagedList
        query={query}
        filtered={q !== ''}
        empty={
          <EmptyState icon={IconListNumbers} title="No jobs yet" action={create}>
            When one feed must wait for another, such as orders for their customers, put them in a job and
            schedule that.
          </EmptyState>
        }
      >
        {(jobs) => (
          <ListTable
            label="Jobs"
            rows={jobs}
            rowKey={byId}
            columns={[
              {
                title: 'Name',
                cell: ({ id, name, description }) => (
                  <NameCell name={name} to={`/jobs/${id}`} detail={description} />
                ),
              },
              { title: 'Feeds', cell: ({ feeds }) => counted(feeds.length, 'feed') },
              { title: 'Last run', cell: ({ last_run }) => <LastRun run={last_run} /> },
              {
                title: 'Next run',
                cell: ({ next_at }) => (next_at ? <RelativeTime time={next_at} /> : <Dimmed>By hand</Dimmed>),
              },
            ]}
          />
        )}
      </PagedList>
    </>
  );
}
