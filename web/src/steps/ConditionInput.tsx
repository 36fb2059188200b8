import { Button, Group, NativeSelect } from '@mantine/core';
import { IconPlus, IconX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { IconButton } from '../components/IconButton';
import type { Columns } from './columns';
import { ExpressionInput } from './ExpressionInput';
import { type Condition, readCondition, type Test, tests, writeCondition } from './expressions/conditions';
import { begin, suiting } from './expressions/template';
import { FieldPicker, ParameterInputs } from './pickers';

const joins = [
  { value: 'and', label: 'all of these (AND)' },
  { value: 'or', label: 'any of these (OR)' },
];

/** The test with that label, or else the first that suits the field. It keeps the values of `old` that fit. */
function testOf(field: string, columns: Columns, label?: string, old?: Test): Test {
  const suitable = suiting(tests, columns.kindOf(field));
  const template = suitable.find((each) => each.label === label) ?? suitable[0] ?? tests[0];
  const keeps = old?.template.parameters === template.parameters && old;
  return { field, ...begin(template, field), ...(keeps && { given: keeps.given }) };
}

export function firstCondition(columns: Columns): string {
  return writeCondition(
    { join: 'and', tests: [testOf(columns.names[0] ?? 'field', columns)] },
    columns.kindOf,
  );
}

interface Props {
  heading: ReactNode;
  value: string;
  columns: Columns;
  onChange: (expression: string) => void;
}

export function ConditionInput({ heading, value, columns, onChange }: Props) {
  const condition = readCondition(value, columns.kindOf);
  const change = (changed: Condition) => onChange(writeCondition(changed, columns.kindOf));
  return (
    <ExpressionInput
      value={value}
      onChange={onChange}
      heading={heading}
      pickers={condition && <TestRows condition={condition} columns={columns} onChange={change} />}
    />
  );
}

function TestRows({
  condition,
  columns,
  onChange,
}: {
  condition: Condition;
  columns: Columns;
  onChange: (condition: Condition) => void;
}) {
  const several = condition.tests.length > 1;
  const setTests = (changed: Test[]) => onChange({ ...condition, tests: changed });
  return (
    <>
      {several && (
        <NativeSelect
          size="xs"
          w={170}
          aria-label="How the tests combine"
          data={joins}
          value={condition.join}
          onChange={(event) =>
            onChange({ ...condition, join: event.currentTarget.value === 'or' ? 'or' : 'and' })
          }
        />
      )}
      {condition.tests.map((test, index) => {
        const kind = columns.kindOf(test.field);
        const set = (changed: Test) => setTests(condition.tests.with(index, changed));
        return (
          <Group
            key={index}
            gap={6}
            wrap="nowrap"
            align="flex-start"
            role="group"
            aria-label={`test ${index + 1}`}
          >
            <FieldPicker
              label="Field"
              columns={columns}
              value={test.field}
              onChange={(field) => set(testOf(field, columns, test.template.label, test))}
            />
            <NativeSelect
              size="xs"
              flex={1}
              aria-label="Test"
              data={suiting(tests, kind).map(({ label }) => label)}
              value={test.template.label}
              onChange={(event) => set(testOf(test.field, columns, event.currentTarget.value, test))}
            />
            <ParameterInputs
              applied={test}
              kind={kind}
              columns={columns}
              onChange={(given) => set({ ...test, given })}
            />
            {several && (
              <IconButton
                icon={IconX}
                label={`Remove test ${index + 1}`}
                onClick={() => setTests(condition.tests.toSpliced(index, 1))}
              />
            )}
          </Group>
        );
      })}
      <Group>
        <Button
          variant="subtle"
          size="compact-xs"
          leftSection={<IconPlus size={13} />}
          onClick={() => setTests([...condition.tests, testOf(columns.names[0] ?? 'field', columns)])}
        >
          Add test
        </Button>
      </Group>
    </>
  );
}
