import { SimpleGrid } from '@mantine/core';
import { useGet } from '../api/hooks';
import type { Feed, LagReading, Page, Run } from '../api/types';
import { counted, formatBytes, formatCount, formatSeconds } from '../components/quantities';
import { pace } from '../runs/status';
import { Trend } from './Trend';

const clock = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

function LagCharts({ feedId }: { feedId: number }) {
  const readings =
    useGet<Page<LagReading>>(`/feeds/${feedId}/lag`, { limit: 200 }, { poll: pace(false) }).data?.items ?? [];
  const [latest] = readings;
  if (!latest) return null;
  const points = (key: 'seconds' | 'retained_bytes') =>
    readings
      .toReversed()
      .map((reading) => ({ label: clock.format(new Date(reading.at)), value: reading[key] }));
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Trend
        kind="area"
        title="Replication lag"
        summary={`last ${latest.seconds === null ? 'unknown' : formatSeconds(latest.seconds)}`}
        color="blue.5"
        points={points('seconds')}
        format={formatSeconds}
      />
      <Trend
        kind="area"
        title="Log that the slot retains"
        summary={`last ${formatBytes(latest.retained_bytes)}`}
        color="teal.6"
        points={points('retained_bytes')}
        format={formatBytes}
      />
    </SimpleGrid>
  );
}

/** `runs` are newest first. */
export function FeedCharts({ feed, runs }: { feed: Feed; runs: Run[] }) {
  const charted = runs
    .filter(({ status }) => status !== 'queued')
    .slice(0, 50)
    .toReversed();
  const points = (key: 'rows_written' | 'rows_rejected' | 'seconds') =>
    charted.map((run) => ({ label: `#${run.id}`, value: run[key] }));
  const total = (key: 'rows_written' | 'rows_rejected') =>
    `${formatCount(charted.reduce((sum, run) => sum + run[key], 0))} in ${counted(charted.length, 'run')}`;
  const longest = Math.max(0, ...charted.map(({ seconds }) => seconds ?? 0));
  return (
    <>
      {feed.mode === 'replicate' && <LagCharts feedId={feed.id} />}
      <SimpleGrid cols={{ base: 1, md: 3 }}>
        <Trend
          kind="bars"
          title="Rows written"
          summary={total('rows_written')}
          color="blue.5"
          points={points('rows_written')}
          format={formatCount}
        />
        <Trend
          kind="bars"
          title="Rows rejected"
          summary={total('rows_rejected')}
          color="red.6"
          points={points('rows_rejected')}
          format={formatCount}
        />
        <Trend
          kind="bars"
          title="Duration"
          summary={`at most ${formatSeconds(longest)}`}
          color="teal.6"
          points={points('seconds')}
          format={formatSeconds}
        />
      </SimpleGrid>
    </>
  );
}
