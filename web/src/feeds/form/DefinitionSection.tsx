import { Anchor, Badge, Group, Text } from '@mantine/core';
import { IconFileDescription, IconFileX, IconRowRemove } from '@tabler/icons-react';
import { Link } from 'react-router';
import { ChoiceCards } from '../../components/ChoiceCards';
import { OptionsForm } from '../../options/OptionsForm';
import { asText } from '../../yaml/document';
import { named } from './declared';
import { DefinitionPicker } from './DefinitionPicker';
import { useFields } from './documents';
import type { FeedForm } from './draft';

export function DefinitionSection({ form: { projectId, draft, change, keys, options } }: { form: FeedForm }) {
  const reference = draft.source_definition;
  const fields = useFields(reference);
  const policy = asText(keys.source.on_error) || 'unstated';
  const choosePolicy = (chosen: string) =>
    keys.set({ on_error: chosen === 'unstated' ? undefined : chosen, max_rejects: undefined }, 'source');
  return (
    <>
      <DefinitionPicker
        projectId={projectId}
        label="Definition"
        placeholder="None: work out the columns from the data"
        value={reference}
        onChange={(next) =>
          change({ source_definition: next, steps: next?.id === reference?.id ? draft.steps : [] })
        }
      />
      {reference ? (
        <Group gap={6}>
          {fields.map(({ name, type, mandatory }, index) => (
            <Badge key={index} color="gray" size="lg" fz="xs">
              {name}{' '}
              <Text span inherit fw={400}>
                {type}
                {mandatory && ', mandatory'}
              </Text>
            </Badge>
          ))}
        </Group>
      ) : (
        <Text size="sm" c="dimmed">
          Only published definitions can be chosen.{' '}
          <Anchor component={Link} to="/definitions/new" target="_blank" underline="always">
            Make one in a new tab
          </Anchor>
        </Text>
      )}
      <ChoiceCards
        label="When a row is bad"
        choices={{
          unstated: {
            label: 'As the definition says',
            icon: IconFileDescription,
            description: 'Unless it says otherwise, the file is refused.',
          },
          reject_file: { label: 'Refuse the file', icon: IconFileX, description: 'Nothing of it is loaded.' },
          reject_rows: {
            label: 'Reject the row',
            icon: IconRowRemove,
            description: 'The others load, and it can be downloaded.',
          },
        }}
        value={policy}
        onChange={choosePolicy}
      />
      {policy === 'reject_rows' && (
        <OptionsForm
          options={named(options.definition, ['max_rejects'])}
          values={keys.source}
          onChange={(key, value) => keys.set({ [key]: value }, 'source')}
        />
      )}
    </>
  );
}
