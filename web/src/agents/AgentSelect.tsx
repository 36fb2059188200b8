import type { SelectProps } from '@mantine/core';
import { useAll } from '../api/hooks';
import type { Agent } from '../api/types';
import { IdSelect } from '../components/IdSelect';

export const builtInAgent = 1;

interface Props extends Pick<SelectProps, 'description' | 'w'> {
  value: number;
  onChange: (id: number) => void;
}

export function AgentSelect({ onChange, ...props }: Props) {
  const agents = useAll<Agent>('/agents').data?.map(({ id, name, health }) => ({
    id,
    name: health === 'online' ? name : `${name} (offline)`,
  }));
  return <IdSelect label="Agent" items={agents} onChange={(id) => onChange(id ?? builtInAgent)} {...props} />;
}
