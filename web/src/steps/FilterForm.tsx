import { NativeSelect } from '@mantine/core';
import { Section } from '../components/Section';
import { asList, asText, setYaml } from '../yaml/document';
import { ConditionInput, firstCondition } from './ConditionInput';
import { readFilter, writeFilter } from './expressions/conditions';
import { ItemList, type StepFormProps } from './ItemList';

const effects = [
  { value: 'keep', label: 'Keep only rows that match' },
  { value: 'remove', label: 'Remove rows that match' },
];

export function FilterForm({ keys, edit, columns }: StepFormProps) {
  const filters = asList(keys.filter || undefined).map((each) => readFilter(asText(each)));
  const set = (index: number, condition: string, removes: boolean) =>
    edit((text) => setYaml(text, ['filter', index], writeFilter(condition, removes)));
  return (
    <Section
      title="Conditions"
      description="A row goes on if every condition lets it. An empty field matches no value."
    >
      <ItemList
        noun="condition"
        at="filter"
        edit={edit}
        onAdd={() => set(filters.length, firstCondition(columns), false)}
        items={filters.map(({ condition, removes }, index) => [
          index,
          <ConditionInput
            heading={
              <NativeSelect
                size="xs"
                aria-label="Effect"
                data={effects}
                value={removes ? 'remove' : 'keep'}
                onChange={(event) => set(index, condition, event.currentTarget.value === 'remove')}
              />
            }
            value={condition}
            columns={columns}
            onChange={(changed) => set(index, changed, removes)}
          />,
        ])}
      />
    </Section>
  );
}
