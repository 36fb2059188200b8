import { Button, Divider, SimpleGrid, Stack } from '@mantine/core';
import { IconPencil, IconPlayerPlay, IconPlayerStop, IconTrash } from '@tabler/icons-react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Job } from '../api/types';
import { ActionMenu } from '../components/ActionMenu';
import { Facts } from '../components/Facts';
import { LinkButton } from '../components/LinkButton';
import { PageHeader } from '../components/PageHeader';
import { Section } from '../components/Section';
import { useDeletion } from '../components/useDeletion';
import { Addressed } from '../editing/Addressed';
import { pace, StatusBadge } from '../runs/status';
import { Schedules } from '../schedules/Schedules';
import { useProject } from '../session/project';
import { JobFeeds } from './JobFeeds';
import { JobHistory } from './JobHistory';
import { mailWhen, onFailure } from './policies';

const isRunning = (job: Job) => job.last_run?.status === 'running';

export function JobPage() {
  return (
    <Addressed<Job> collection="/jobs" poll={(job) => pace(isRunning(job))}>
      {(job) => <JobView job={job} />}
    </Addressed>
  );
}

function JobView({ job }: { job: Job }) {
  const { may } = useProject();
  const path = `/jobs/${job.id}`;
  const list = `/jobs?project=${job.project_id}`;
  const canRun = may('manager', job.project_id);
  const canEdit = may('contributor', job.project_id);
  const start = useAction(() => api.post(`${path}/runs`));
  const cancel = useAction(() => api.post(`${path}/cancel`));
  const remove = useDeletion(list);

  const actions = (
    <>
      {canEdit && (
        <LinkButton to={`${path}/edit`} variant="default" icon={IconPencil}>
          Edit
        </LinkButton>
      )}
      {isRunning(job) ? (
        <Button
          variant="default"
          leftSection={<IconPlayerStop size={16} />}
          loading={cancel.isPending}
          onClick={() => cancel.mutate()}
        >
          Cancel run
        </Button>
      ) : (
        <Button
          leftSection={<IconPlayerPlay size={16} />}
          loading={start.isPending}
          onClick={() => start.mutate()}
        >
          Run now
        </Button>
      )}
      <ActionMenu
        large
        label="More actions"
        actions={[
          canEdit && {
            label: 'Delete',
            icon: IconTrash,
            danger: true,
            onClick: () => remove(path, job.name, 'Its schedules go with it. Its feeds stay.'),
          },
        ]}
      />
    </>
  );
  return (
    <>
      <PageHeader
        title={job.name}
        description={job.description}
        back={{ to: list, label: 'Jobs' }}
        badge={job.last_run && <StatusBadge status={job.last_run.status} />}
        actions={canRun && actions}
      />
      <Stack>
        <SimpleGrid cols={{ base: 1, lg: 2 }}>
          <Section title="Feeds">
            <JobFeeds projectId={job.project_id} entries={job.feeds} />
            <Divider mb="md" />
            <Facts
              columns={3}
              facts={{
                'When a feed fails': onFailure[job.on_failure],
                Owner: job.owner,
                'Mail the owner': mailWhen[job.mail],
              }}
            />
          </Section>
          <Section title="Schedules">
            <Schedules of={path} canEdit={canRun} />
          </Section>
        </SimpleGrid>
        {canRun && (
          <Section title="History">
            <JobHistory projectId={job.project_id} jobId={job.id} />
          </Section>
        )}
      </Stack>
    </>
  );
}
