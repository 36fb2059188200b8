import { Text } from '@mantine/core';
import type { Run } from '../api/types';
import { byId, Dimmed, ListTable, NameCell } from '../components/ListTable';
import { formatCount, formatSeconds } from '../components/quantities';
import { RelativeTime } from '../components/RelativeTime';
import { describeTrigger, RunBadge } from './status';

export function RunsTable({ runs, ofOneFeed }: { runs: Run[]; ofOneFeed?: boolean }) {
  return (
    <ListTable
      label="Runs"
      rows={runs}
      rowKey={byId}
      columns={[
        {
          title: 'Run',
          cell: (run) => (
            <NameCell
              name={`${ofOneFeed ? 'Run' : run.feed} #${run.id}`}
              to={`/runs/${run.id}`}
              detail={describeTrigger(run)}
            />
          ),
        },
        { title: 'Status', cell: (run) => <RunBadge run={run} /> },
        { title: 'Started', cell: (run) => <RelativeTime time={run.started_at ?? run.queued_at} /> },
        { title: 'Written', kind: 'number', cell: (run) => formatCount(run.rows_written) },
        {
          title: 'Rejected',
          kind: 'number',
          cell: ({ rows_rejected }) => (
            <Text span size="sm" c={rows_rejected > 0 ? 'var(--mantine-color-error)' : 'dimmed'}>
              {formatCount(rows_rejected)}
            </Text>
          ),
        },
        {
          title: 'Duration',
          kind: 'number',
          cell: ({ seconds }) => (seconds === null ? <Dimmed /> : formatSeconds(seconds)),
        },
      ]}
    />
  );
}
