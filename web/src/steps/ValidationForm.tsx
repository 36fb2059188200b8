import { Group, NativeSelect, TextInput } from '@mantine/core';
import { Section } from '../components/Section';
import { asList, asMapping, asText, setYaml } from '../yaml/document';
import { ConditionInput, firstCondition } from './ConditionInput';
import { ItemList, type StepFormProps } from './ItemList';

const severities = [
  { value: 'error', label: 'Error: a bad row' },
  { value: 'warning', label: 'Warning' },
  { value: 'info', label: 'Information' },
];

export function ValidationForm({ keys, edit, columns }: StepFormProps) {
  const rules = asList(keys.rules || undefined).map(asMapping);
  return (
    <Section title="Rules" description="An empty field passes, unless you test that it is not empty.">
      <ItemList
        noun="rule"
        at="rules"
        edit={edit}
        onAdd={() =>
          edit((text) => setYaml(text, ['rules', rules.length], { check: firstCondition(columns) }))
        }
        items={rules.map((rule, index) => {
          const set = (key: string, value?: string) =>
            edit((text) => setYaml(text, ['rules', index, key], value));
          return [
            index,
            <>
              <ConditionInput
                heading="Every row must meet"
                value={asText(rule.check)}
                columns={columns}
                onChange={(check) => set('check', check)}
              />
              <Group gap={6} wrap="nowrap">
                <NativeSelect
                  size="xs"
                  label="Severity"
                  data={severities}
                  value={asText(rule.severity) || 'error'}
                  onChange={(event) => set('severity', event.currentTarget.value)}
                />
                <TextInput
                  size="xs"
                  flex={1}
                  label="Message"
                  placeholder="What to say of a row that fails"
                  value={asText(rule.message)}
                  onChange={(event) => set('message', event.currentTarget.value || undefined)}
                />
              </Group>
            </>,
          ];
        })}
      />
    </Section>
  );
}
