import { Group, MultiSelect, Radio, Stack } from '@mantine/core';
import type { Sharing } from '../api/types';
import { useProjects } from '../session/project';
import { useSession } from '../session/session';

/** Which projects see a definition or connection. Only an administrator changes that. */
export function SharingInput({ value, onChange }: { value: Sharing; onChange: (value: Sharing) => void }) {
  const { admin } = useSession().user;
  const { projects, current } = useProjects();
  const choose = (scope: string) =>
    onChange({ all_projects: scope === 'all', projects: scope === 'all' || !current ? [] : [current.id] });
  return (
    <Stack gap="xs">
      <Radio.Group
        label="Available to"
        description={admin ? undefined : 'Only an administrator can share it with other projects.'}
        value={value.all_projects ? 'all' : 'chosen'}
        onChange={choose}
      >
        <Group mt={6}>
          <Radio value="all" label="All projects" disabled={!admin} />
          <Radio value="chosen" label="Chosen projects" disabled={!admin} />
        </Group>
      </Radio.Group>
      {!value.all_projects && (
        <MultiSelect
          aria-label="Projects"
          searchable
          readOnly={!admin}
          data={projects.map(({ id, name }) => ({ value: String(id), label: name }))}
          value={value.projects.filter((id) => projects.some((each) => each.id === id)).map(String)}
          onChange={(ids) => onChange({ all_projects: false, projects: ids.map(Number) })}
        />
      )}
    </Stack>
  );
}
