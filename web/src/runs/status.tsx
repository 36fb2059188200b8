import { Badge } from '@mantine/core';
import { Link } from 'react-router';
import type { Run, RunStatus, Time } from '../api/types';
import { Dimmed } from '../components/ListTable';
import { RelativeTime } from '../components/RelativeTime';

export const statuses: Record<RunStatus, { label: string; color: string }> = {
  queued: { label: 'Queued', color: 'gray' },
  running: { label: 'Running', color: 'blue' },
  ok: { label: 'Succeeded', color: 'green' },
  ok_with_rejects: { label: 'Rows rejected', color: 'yellow' },
  refused: { label: 'Refused', color: 'red' },
  failed: { label: 'Failed', color: 'red' },
  cancelled: { label: 'Cancelled', color: 'gray' },
  lost: { label: 'Agent lost', color: 'orange' },
};

const triggers: Record<Run['trigger'], string> = {
  manual: 'By hand',
  upload: 'Upload',
  schedule: 'Schedule',
  job: 'Job',
  retry: 'Retry',
  recovery: 'Recovery',
  continuous: 'Continuous',
};

export function describeTrigger({ trigger, started_by }: Run): string {
  return [triggers[trigger], started_by].filter(Boolean).join(' · ');
}

export function isActive({ status }: { status: RunStatus }): boolean {
  return status === 'queued' || status === 'running';
}

/** The milliseconds between two looks at something that may be at work. */
export function pace(isBusy: boolean): number {
  return isBusy ? 1000 : 5000;
}

export function paceOfRuns(runs: { status: RunStatus; trigger?: Run['trigger'] }[]): number {
  return pace(runs.some((run) => isActive(run) && run.trigger !== 'continuous'));
}

interface Props {
  status: RunStatus;
  /** In place of the status's own. */
  label?: string;
  to?: string;
}

export function StatusBadge({ status, label = statuses[status].label, to }: Props) {
  const shared = { color: statuses[status].color, miw: 'max-content', children: label };
  return to ? (
    <Badge component={Link} to={to} style={{ cursor: 'pointer' }} {...shared} />
  ) : (
    <Badge {...shared} />
  );
}

export function RunBadge({ run }: { run: Run }) {
  const watching = run.status === 'running' && run.trigger === 'continuous' ? 'Watching' : undefined;
  return (
    <StatusBadge status={run.status} label={run.cancelling && isActive(run) ? 'Cancelling' : watching} />
  );
}

/** How the last run of a feed or job ended, and when. */
export function LastRun({
  run,
  to,
}: {
  run: { status: RunStatus; finished_at: Time | null } | null;
  to?: string;
}) {
  if (!run) return <Dimmed>None yet</Dimmed>;
  return (
    <>
      <StatusBadge status={run.status} to={to} />{' '}
      <Dimmed>{run.finished_at && <RelativeTime time={run.finished_at} />}</Dimmed>
    </>
  );
}
