import { Alert, Anchor, Button, Divider, Paper, Stack } from '@mantine/core';
import { IconAlertCircle, IconCheck, IconPlayerStop, IconRefresh } from '@tabler/icons-react';
import { useEffect } from 'react';
import { Link, useNavigate } from 'react-router';
import { AgentName } from '../agents/AgentName';
import { api } from '../api/client';
import { useAction, usePaged } from '../api/hooks';
import type { Run, RunInput } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { Facts } from '../components/Facts';
import { Dimmed } from '../components/ListTable';
import { LoadMore } from '../components/LoadMore';
import { PageHeader } from '../components/PageHeader';
import { formatCount, formatSeconds } from '../components/quantities';
import { RelativeTime } from '../components/RelativeTime';
import { Addressed } from '../editing/Addressed';
import { InputCard } from './InputCard';
import { RunProgress } from './RunProgress';
import { describeTrigger, isActive, pace, RunBadge, statuses } from './status';

export function RunPage() {
  return (
    <Addressed<Run> collection="/runs" poll={(run) => isActive(run) && pace(true)}>
      {(run) => <RunView run={run} />}
    </Addressed>
  );
}

function Summary({ run }: { run: Run }) {
  const versions = run.versions.map(({ id, kind, name, version }) => (
    <Anchor
      key={`${id} ${version}`}
      component={Link}
      to={`/${kind === 'definition' ? 'definitions' : 'steps'}/${id}`}
      inherit
      display="block"
    >
      {name} v{version}
    </Anchor>
  ));
  return (
    <Paper withBorder p="md">
      <Facts
        large
        columns={{ base: 3, md: 5 }}
        facts={{
          'Rows read': formatCount(run.rows_read),
          Written: formatCount(run.rows_written),
          Rejected: formatCount(run.rows_rejected),
          'Filtered out': formatCount(run.rows_filtered),
          Skipped: formatCount(run.rows_skipped),
        }}
      />
      <Divider my="md" />
      <Facts
        columns={{ base: 2, md: 5 }}
        facts={{
          Started: run.started_at ? <RelativeTime time={run.started_at} /> : <Dimmed />,
          Duration: run.seconds === null ? <Dimmed /> : formatSeconds(run.seconds),
          Trigger: describeTrigger(run),
          Agent: <AgentName id={run.agent_id} />,
          'Versions used': versions.length > 0 ? versions : <Dimmed>None</Dimmed>,
        }}
      />
    </Paper>
  );
}

function RunView({ run }: { run: Run }) {
  const navigate = useNavigate();
  const active = isActive(run);
  const inputs = usePaged<RunInput>(`/runs/${run.id}/inputs`);
  const cancel = useAction(() => api.post(`/runs/${run.id}/cancel`));
  const retry = useAction(() => api.post<Run>(`/runs/${run.id}/retry`), {
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
  const repeatsAnInput = inputs.data?.some(({ message }) => message === run.message);
  const { refetch } = inputs;
  useEffect(() => void refetch(), [refetch, run.inputs, run.rows_read, run.status]);

  const actions = active ? (
    <Button
      variant="default"
      leftSection={<IconPlayerStop size={16} />}
      loading={cancel.isPending}
      disabled={run.cancelling}
      onClick={() => cancel.mutate()}
    >
      Cancel run
    </Button>
  ) : (
    !run.status.startsWith('ok') && (
      <Button
        leftSection={<IconRefresh size={16} />}
        loading={retry.isPending}
        onClick={() => retry.mutate()}
      >
        Retry
      </Button>
    )
  );
  return (
    <>
      <PageHeader
        title={`Run #${run.id}`}
        back={{ to: `/feeds/${run.feed_id}`, label: run.feed }}
        badge={
          <span role="status">
            <RunBadge run={run} />
          </span>
        }
        actions={actions}
      />
      <Stack>
        {active && (
          <Paper withBorder p="md">
            <RunProgress run={run} />
          </Paper>
        )}
        {run.message && !active && !repeatsAnInput && (
          <Alert
            color={statuses[run.status].color}
            icon={run.status === 'ok' ? <IconCheck size={18} /> : <IconAlertCircle size={18} />}
          >
            <span className="message">{run.message}</span>
          </Alert>
        )}
        <Summary run={run} />
        {inputs.data?.map((input) => (
          <InputCard key={input.number} runId={run.id} input={input} />
        ))}
        {run.status === 'ok' && run.inputs === 0 && (
          <EmptyState icon={IconCheck} title="There was nothing new">
            Whatever the source holds was loaded before, or is not ready yet.
          </EmptyState>
        )}
      </Stack>
      <LoadMore query={inputs} />
    </>
  );
}
