import { Stack, TextInput } from '@mantine/core';
import { Section } from '../components/Section';
import { SharingInput } from '../components/SharingInput';
import type { Editor } from './useEditor';

export function DetailsSection({ editor: { draft, latest, change } }: { editor: Editor }) {
  return (
    <Section title="Details">
      <Stack gap="sm">
        <div className="form-grid">
          <TextInput
            label="Name"
            required
            value={draft.name}
            onChange={(event) => change({ name: event.currentTarget.value })}
          />
          <TextInput
            label="Description"
            value={draft.description}
            onChange={(event) => change({ description: event.currentTarget.value })}
          />
        </div>
        {latest.kind === 'definition' && (
          <SharingInput value={draft.sharing} onChange={(sharing) => change({ sharing })} />
        )}
      </Stack>
    </Section>
  );
}
