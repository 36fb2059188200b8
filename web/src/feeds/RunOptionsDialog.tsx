import { Checkbox, Text } from '@mantine/core';
import { useState } from 'react';
import { FormDialog } from '../components/FormDialog';
import { useStartRun } from './useStartRun';

const flags = {
  overwrite: {
    label: 'Overwrite',
    description: 'Take over a target that has rows or files from elsewhere. They are deleted.',
  },
  adopt: {
    label: 'Adopt',
    description: 'Go on from what the target has, after a rename, a move or a restore.',
  },
  afresh: {
    label: 'Afresh',
    description: 'Load everything again. Rows that were appended before are then there twice.',
  },
};

export function RunOptionsDialog({ feedId, onClose }: { feedId: number; onClose: () => void }) {
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  const start = useStartRun(feedId);
  return (
    <FormDialog
      title="Run with options"
      submit="Run"
      disabled={!Object.values(chosen).includes(true)}
      action={{ mutate: () => start.mutate(chosen), isPending: start.isPending }}
      onClose={onClose}
    >
      <Text size="sm">A run that has stopped says which of these it needs. They hold for this run only.</Text>
      {Object.entries(flags).map(([flag, words]) => (
        <Checkbox
          key={flag}
          {...words}
          checked={chosen[flag] ?? false}
          onChange={(event) => setChosen({ ...chosen, [flag]: event.currentTarget.checked })}
        />
      ))}
    </FormDialog>
  );
}
