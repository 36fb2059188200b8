import { Stack } from '@mantine/core';
import { IconActivity } from '@tabler/icons-react';
import { usePaged } from '../api/hooks';
import type { Feed, Run } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { PagedList } from '../components/PagedList';
import { RunsTable } from '../runs/RunsTable';
import { paceOfRuns } from '../runs/status';
import { FeedCharts } from './FeedCharts';

export function FeedHistory({ feed }: { feed: Feed }) {
  const query = usePaged<Run>('/runs', { project: feed.project_id, feed: feed.id }, { poll: paceOfRuns });
  const runs = query.data ?? [];
  return (
    <Stack>
      {runs.length > 0 && <FeedCharts feed={feed} runs={runs} />}
      <PagedList
        query={query}
        empty={
          <EmptyState icon={IconActivity} title="This feed has not run yet">
            Run it now or give it a schedule. Its rows, rejects and durations are then charted here.
          </EmptyState>
        }
      >
        {() => <RunsTable runs={runs} ofOneFeed />}
      </PagedList>
    </Stack>
  );
}
