import { Accordion, Group, Text } from '@mantine/core';
import { usePaged } from '../api/hooks';
import type { JobRun, Run } from '../api/types';
import { Dimmed } from '../components/ListTable';
import { Loaded } from '../components/Loaded';
import { LoadMore } from '../components/LoadMore';
import { RelativeTime } from '../components/RelativeTime';
import { useSearchParam } from '../components/useSearchParam';
import { RunsTable } from '../runs/RunsTable';
import { isActive, pace, paceOfRuns, StatusBadge } from '../runs/status';

function RunsWithin({ projectId, jobRun }: { projectId: number; jobRun: JobRun }) {
  const query = usePaged<Run>(
    '/runs',
    { project: projectId, job_run: jobRun.id, limit: 500 },
    { poll: (runs) => (isActive(jobRun) || runs.some(isActive)) && pace(true) },
  );
  return <Loaded query={query}>{(runs) => <RunsTable runs={runs.toReversed()} />}</Loaded>;
}

/** A job's runs, each with those of its feeds. The latest is open at first. */
export function JobHistory({ projectId, jobId }: { projectId: number; jobId: number }) {
  const query = usePaged<JobRun>(`/jobs/${jobId}/runs`, { limit: 10 }, { poll: paceOfRuns });
  const [opened, setOpened] = useSearchParam('run', String(query.data?.[0]?.id));
  return (
    <>
      <Loaded query={query}>
        {(jobRuns) =>
          jobRuns.length === 0 ? (
            <Dimmed>This job has not run yet.</Dimmed>
          ) : (
            <Accordion value={opened} onChange={(id) => setOpened(id ?? 'none')} keepMounted={false}>
              {jobRuns.map((jobRun) => (
                <Accordion.Item key={jobRun.id} value={String(jobRun.id)}>
                  <Accordion.Control>
                    <Group component="span">
                      <Text span size="sm" fw={600} miw={120}>
                        <RelativeTime time={jobRun.started_at} />
                      </Text>
                      <StatusBadge status={jobRun.status} />
                      <Dimmed>{jobRun.started_by}</Dimmed>
                    </Group>
                  </Accordion.Control>
                  <Accordion.Panel>
                    <RunsWithin key={jobRun.status} projectId={projectId} jobRun={jobRun} />
                  </Accordion.Panel>
                </Accordion.Item>
              ))}
            </Accordion>
          )
        }
      </Loaded>
      <LoadMore query={query} />
    </>
  );
}
