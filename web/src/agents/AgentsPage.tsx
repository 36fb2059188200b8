import { Button, Stack } from '@mantine/core';
import { IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { usePaged } from '../api/hooks';
import type { Agent } from '../api/types';
import { Loaded } from '../components/Loaded';
import { LoadMore } from '../components/LoadMore';
import { PageHeader } from '../components/PageHeader';
import { useSession } from '../session/session';
import { AgentCard } from './AgentCard';
import { type Enrolment, EnrolmentDialog, NewAgentDialog } from './enrolment';

export function AgentsPage() {
  const { admin } = useSession().user;
  const [adding, setAdding] = useState(false);
  const [enrolment, setEnrolment] = useState<Enrolment | null>(null);
  const query = usePaged<Agent>('/agents', {}, { poll: enrolment ? 1000 : 5000 });
  return (
    <>
      <PageHeader
        title="Agents"
        description="An agent runs feeds, previews and browsing near the data. It connects outward only."
        actions={
          admin && (
            <Button leftSection={<IconPlus size={16} />} onClick={() => setAdding(true)}>
              New agent
            </Button>
          )
        }
      />
      <Loaded query={query}>
        {(agents) => (
          <Stack>
            {agents.map((agent) => (
              <AgentCard key={agent.id} agent={agent} onEnrol={setEnrolment} />
            ))}
          </Stack>
        )}
      </Loaded>
      <LoadMore query={query} />
      {adding && <NewAgentDialog onEnrol={setEnrolment} onClose={() => setAdding(false)} />}
      {enrolment && (
        <EnrolmentDialog
          enrolment={enrolment}
          online={query.data?.find(({ id }) => id === enrolment.id)?.health === 'online'}
          onClose={() => setEnrolment(null)}
        />
      )}
    </>
  );
}
