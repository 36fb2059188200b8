import { Group, Select } from '@mantine/core';
import { IconActivity } from '@tabler/icons-react';
import { useAll, usePaged } from '../api/hooks';
import type { FeedSummary, Run } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { IdSelect } from '../components/IdSelect';
import { LinkButton } from '../components/LinkButton';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { useSearchParam } from '../components/useSearchParam';
import { useProject } from '../session/project';
import { RunsTable } from './RunsTable';
import { paceOfRuns, statuses } from './status';

export function RunsPage() {
  const { project } = useProject();
  const [feed, setFeed] = useSearchParam('feed');
  const [status, setStatus] = useSearchParam('status');
  const feeds = useAll<FeedSummary>('/feeds', { project: project.id });
  const query = usePaged<Run>('/runs', { project: project.id, feed, status }, { poll: paceOfRuns });
  return (
    <>
      <PageHeader title="Runs" description="Every run of this project's feeds, newest first." />
      <Group mb="md" gap="xs">
        <IdSelect
          aria-label="Feed"
          placeholder="Every feed"
          w={300}
          searchable
          clearable
          items={feeds.data}
          value={Number(feed) || null}
          onChange={(id) => setFeed(id === null ? null : String(id))}
        />
        <Select
          aria-label="Status"
          placeholder="Any status"
          clearable
          data={Object.entries(statuses).map(([value, { label }]) => ({ value, label }))}
          value={status || null}
          onChange={setStatus}
        />
      </Group>
      <PagedList
        query={query}
        filtered={feed !== '' || status !== ''}
        empty={
          <EmptyState
            icon={IconActivity}
            title="Nothing has run yet"
            action={
              <LinkButton to="/feeds" variant="default">
                Go to feeds
              </LinkButton>
            }
          >
            Run a feed, upload a file to it or give it a schedule.
          </EmptyState>
        }
      >
        {(runs) => <RunsTable runs={runs} />}
      </PagedList>
    </>
  );
}
