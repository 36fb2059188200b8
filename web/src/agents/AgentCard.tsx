import { Badge, Button, Divider } from '@mantine/core';
import { IconKey, IconShieldLock, IconTrash } from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Agent } from '../api/types';
import { ActionMenu } from '../components/ActionMenu';
import { confirm } from '../components/confirm';
import { Facts } from '../components/Facts';
import { Dimmed } from '../components/ListTable';
import { counted } from '../components/quantities';
import { RelativeTime } from '../components/RelativeTime';
import { Section } from '../components/Section';
import { useDeletion } from '../components/useDeletion';
import { useSession } from '../session/session';
import { AccessDialog, allowances } from './AccessDialog';
import type { Enrolment } from './enrolment';

const healths = {
  online: { color: 'green', children: 'Online' },
  offline: { color: 'red', children: 'Offline' },
  not_enrolled: { color: 'yellow', children: 'Not enrolled' },
};
const columns = { base: 2, md: 5 };

export function AgentCard({ agent, onEnrol }: { agent: Agent; onEnrol: (enrolment: Enrolment) => void }) {
  const { admin } = useSession().user;
  const { id, name } = agent;
  const [editing, setEditing] = useState(false);
  const remove = useDeletion();
  const enrol = useAction(() => api.post<{ token: string }>(`/agents/${id}/enrolment`), {
    onSuccess: ({ token }) => onEnrol({ id, name, token }),
  });
  const enrolAgain = () =>
    confirm({
      title: `Enrol ${name} again?`,
      message: 'The machine that uses the new token takes the place of any that was enrolled before.',
      action: 'Make a token',
      danger: false,
      onConfirm: enrol.mutate,
    });

  const actions = (
    <>
      <Button
        variant="default"
        size="xs"
        leftSection={<IconShieldLock size={16} />}
        onClick={() => setEditing(true)}
      >
        Edit access
      </Button>
      {!agent.built_in && (
        <ActionMenu
          label={`Actions for ${name}`}
          actions={[
            { label: 'New enrolment token', icon: IconKey, onClick: enrolAgain },
            {
              label: 'Delete',
              icon: IconTrash,
              danger: true,
              onClick: () => remove(`/agents/${id}`, name, 'It can no longer connect.'),
            },
          ]}
        />
      )}
    </>
  );
  return (
    <Section
      title={name}
      description={agent.built_in && 'It runs within the server.'}
      actions={admin && actions}
    >
      <Facts
        columns={columns}
        facts={{
          Health: (
            <>
              <Badge {...healths[agent.health]} />
              {agent.health === 'offline' && agent.seen_at && (
                <Dimmed>
                  {' '}
                  seen <RelativeTime time={agent.seen_at} />
                </Dimmed>
              )}
            </>
          ),
          Machine: agent.host || <Dimmed />,
          'Time zone': agent.timezone || <Dimmed />,
          Version: agent.version || <Dimmed />,
          'At work on': counted(agent.running, 'run'),
        }}
      />
      {admin && (
        <>
          <Divider my="md" />
          <Facts
            columns={{ base: 1, md: 3 }}
            facts={Object.fromEntries(
              allowances.map(({ key }) => [
                `Allowed ${key}`,
                agent[key].length > 0 ? (
                  <span className="mono">{agent[key].join('\n')}</span>
                ) : (
                  <Dimmed>None</Dimmed>
                ),
              ]),
            )}
          />
        </>
      )}
      {editing && <AccessDialog agent={agent} onClose={() => setEditing(false)} />}
    </Section>
  );
}
