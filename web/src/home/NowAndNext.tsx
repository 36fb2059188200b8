import { Group, Stack, Text } from '@mantine/core';
import { useAll, useGet } from '../api/hooks';
import type { FeedSummary, Job, Run } from '../api/types';
import { Dimmed, NameCell } from '../components/ListTable';
import { RelativeTime } from '../components/RelativeTime';
import { Section } from '../components/Section';
import { Activity } from '../feeds/FeedsTable';
import { RunProgress } from '../runs/RunProgress';
import { isActive, paceOfRuns } from '../runs/status';
import { useProject } from '../session/project';

const mostShown = 6;

function LiveProgress({ runId }: { runId: number }) {
  const run = useGet<Run>(`/runs/${runId}`, {}, { poll: (each) => paceOfRuns([each]) }).data;
  return run && isActive(run) && <RunProgress run={run} />;
}

export function RunningNow({ feeds }: { feeds: FeedSummary[] }) {
  const seesRuns = useProject().may('manager');
  return (
    <Section title="Running now">
      <Stack gap="sm">
        {feeds.length === 0 && <Dimmed>Nothing is running.</Dimmed>}
        {feeds.slice(0, mostShown).map((feed) => (
          <div key={feed.id}>
            <Group justify="space-between" wrap="nowrap">
              <NameCell name={feed.name} to={`/feeds/${feed.id}`} />
              <Activity feed={feed} />
            </Group>
            {seesRuns && feed.active_run_id !== null && <LiveProgress runId={feed.active_run_id} />}
          </div>
        ))}
        {feeds.length > mostShown && <Dimmed>and {feeds.length - mostShown} more</Dimmed>}
      </Stack>
    </Section>
  );
}

export function UpNext({ feeds }: { feeds: FeedSummary[] }) {
  const jobs = useAll<Job>('/jobs', { project: useProject().project.id }, { poll: 30_000 }).data ?? [];
  const due =
    (kind: string, collection: string) =>
    ({ id, name, next_at }: FeedSummary | Job) =>
      next_at ? [{ name, kind, to: `${collection}/${id}`, at: next_at }] : [];
  const upcoming = [
    ...feeds.filter(({ paused }) => !paused).flatMap(due('Feed', '/feeds')),
    ...jobs.flatMap(due('Job', '/jobs')),
  ]
    .toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at))
    .slice(0, mostShown);
  return (
    <Section title="Up next">
      <Stack gap="sm">
        {upcoming.length === 0 && <Dimmed>Nothing is scheduled.</Dimmed>}
        {upcoming.map(({ name, kind, to, at }) => (
          <Group key={to} justify="space-between" align="flex-start" wrap="nowrap">
            <NameCell name={name} to={to} detail={kind} />
            <Text size="sm" flex="none">
              <RelativeTime time={at} />
            </Text>
          </Group>
        ))}
      </Stack>
    </Section>
  );
}
