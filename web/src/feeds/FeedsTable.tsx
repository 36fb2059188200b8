import { Badge, Group, Text } from '@mantine/core';
import type { FeedSummary } from '../api/types';
import { byId, Dimmed, ListTable, NameCell } from '../components/ListTable';
import { RelativeTime } from '../components/RelativeTime';
import { LastRun } from '../runs/status';
import { useProject } from '../session/project';

/** What a feed is doing now, if anything. */
export function Activity({ feed }: { feed: FeedSummary }) {
  const continuously = feed.mode === 'replicate' ? 'Streaming' : 'Watching';
  return (
    <>
      {feed.paused && <Badge color="gray">Paused</Badge>}
      {feed.active_run_id !== null && (
        <Badge>{feed.continuous && !feed.paused ? continuously : 'Running'}</Badge>
      )}
    </>
  );
}

export function NextRun({ feed: { paused, continuous, next_at } }: { feed: FeedSummary }) {
  if (paused) return <Dimmed>Paused</Dimmed>;
  if (continuous) return 'Continuous';
  return next_at ? <RelativeTime time={next_at} /> : <Dimmed>By hand</Dimmed>;
}

export function FeedsTable({ feeds, brief }: { feeds: FeedSummary[]; brief?: boolean }) {
  const { may } = useProject();
  return (
    <ListTable
      label="Feeds"
      rows={feeds}
      rowKey={byId}
      columns={[
        {
          title: 'Name',
          cell: ({ id, name, description }) => (
            <NameCell name={name} to={`/feeds/${id}`} detail={description} />
          ),
        },
        !brief && {
          title: 'From and to',
          cell: ({ source, target }) => (
            <Text className="mono message" fz={12}>
              {source}
              {'\n'}→ {target}
            </Text>
          ),
        },
        !brief && {
          title: 'Mode',
          cell: ({ mode }) => (
            <Text size="sm" tt="capitalize">
              {mode}
            </Text>
          ),
        },
        {
          title: 'Last run',
          cell: (feed) => (
            <Group gap={6}>
              {feed.held_count > 0 && <Badge color="orange">{feed.held_count} held</Badge>}
              <LastRun
                run={feed.last_run}
                to={feed.last_run && may('manager') ? `/runs/${feed.last_run.id}` : undefined}
              />
            </Group>
          ),
        },
        !brief && {
          title: 'Next run',
          cell: (feed) => (feed.active_run_id === null ? <NextRun feed={feed} /> : <Activity feed={feed} />),
        },
      ]}
    />
  );
}
