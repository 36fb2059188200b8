import { Badge } from '@mantine/core';
import { useAll } from '../api/hooks';
import type { Agent } from '../api/types';
import { Dimmed } from '../components/ListTable';

export function AgentName({ id }: { id: number }) {
  const agent = useAll<Agent>('/agents').data?.find((each) => each.id === id);
  if (!agent) return <Dimmed />;
  return (
    <>
      {agent.name} {agent.health !== 'online' && <Badge color="red">Offline</Badge>}
    </>
  );
}
