import { Alert, Button, Stack, Text } from '@mantine/core';
import { IconCircleCheck, IconPlugConnected } from '@tabler/icons-react';
import { useState } from 'react';
import { AgentSelect, builtInAgent } from '../agents/AgentSelect';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Connection } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { Section } from '../components/Section';
import type { ConnectionDraft } from './draft';

interface Props {
  projectId: number;
  saved: Connection | undefined;
  draft: ConnectionDraft;
}

export function ConnectionTest({ projectId, saved, draft: { keys, secrets } }: Props) {
  const [agentId, setAgentId] = useState(builtInAgent);
  const typed = Object.fromEntries(Object.entries(secrets).filter(([, secret]) => secret));
  const isAsSaved = saved && JSON.stringify([keys, secrets]) === JSON.stringify([saved.keys, {}]);
  const lacksSecrets = !isAsSaved && saved?.secrets.some((key) => secrets[key] === undefined);

  const where = { project_id: projectId, agent_id: agentId };
  const [path, request] = isAsSaved
    ? [`/connections/${saved.id}/test`, where]
    : ['/connections/test', { ...where, keys, secrets: typed }];
  const test = useAction((body: object) => api.post<{ ok: boolean; message: string }>(path, body), {
    inline: true,
  });
  // An answer about other settings says nothing of these.
  const { data, error } =
    JSON.stringify(test.variables) === JSON.stringify(request) ? test : { data: null, error: null };

  return (
    <Section title="Test" description="The agent tries to reach it and to log in.">
      <Stack gap="sm">
        <AgentSelect value={agentId} onChange={setAgentId} />
        <Button
          variant="default"
          leftSection={<IconPlugConnected size={16} />}
          loading={test.isPending}
          disabled={!keys.type || lacksSecrets}
          onClick={() => test.mutate(request)}
        >
          Test connection
        </Button>
        {lacksSecrets && (
          <Text size="xs" c="dimmed">
            Stored secrets go only with the saved settings. Save first, or type the secrets again.
          </Text>
        )}
        {data?.ok ? (
          <Alert color="green" icon={<IconCircleCheck size={18} />} title="It works">
            <span className="message">{data.message}</span>
          </Alert>
        ) : (
          <ErrorAlert title="It does not work" error={error ?? data?.message} />
        )}
      </Stack>
    </Section>
  );
}
