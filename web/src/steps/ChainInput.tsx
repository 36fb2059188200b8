import { Group, NativeSelect, Text } from '@mantine/core';
import { IconX } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { IconButton } from '../components/IconButton';
import type { Columns } from './columns';
import { ExpressionInput } from './ExpressionInput';
import { type Chain, kindAfter, readChain, rules, toText, writeChain } from './expressions/fieldRules';
import { begin, suiting } from './expressions/template';
import { FieldPicker, ParameterInputs } from './pickers';

interface Props {
  heading: ReactNode;
  value: string;
  columns: Columns;
  onChange: (expression: string) => void;
}

export function ChainInput({ heading, value, columns, onChange }: Props) {
  const chain = readChain(value);
  return (
    <ExpressionInput
      value={value}
      onChange={onChange}
      heading={heading}
      pickers={
        chain && (
          <RuleRows chain={chain} columns={columns} onChange={(changed) => onChange(writeChain(changed))} />
        )
      }
    />
  );
}

function RuleRows({
  chain: { field, applied },
  columns,
  onChange,
}: {
  chain: Chain;
  columns: Columns;
  onChange: (chain: Chain) => void;
}) {
  const kind = kindAfter(applied, columns.kindOf(field));
  const suitable = suiting(rules, kind);
  // Anything can be made text first.
  const offered = [...new Set([...suitable, ...suiting(rules, 'text')])];
  const setRules = (changed: Chain['applied']) => onChange({ field, applied: changed });
  const add = (label: string) => {
    const rule = offered.find((each) => each.label === label);
    const needed = rule ? [...(suitable.includes(rule) ? [] : [toText]), rule] : [];
    setRules([...applied, ...needed.map((each) => begin(each, field))]);
  };
  return (
    <>
      <Group gap={6} wrap="nowrap">
        <Text size="xs" c="dimmed" w={32}>
          from
        </Text>
        <FieldPicker
          label="Source field"
          columns={columns}
          value={field}
          onChange={(name) => onChange({ field: name, applied })}
        />
        <NativeSelect
          size="xs"
          flex={1}
          aria-label="Add a rule"
          data={[{ value: '', label: 'Add a rule…' }, ...offered.map(({ label }) => label)]}
          value=""
          onChange={(event) => add(event.currentTarget.value)}
        />
      </Group>
      {applied.map((rule, index) => (
        <Group key={index} gap={6} wrap="nowrap">
          <Text size="xs" c="dimmed" w={32}>
            then
          </Text>
          <Text size="xs" fw={600} flex={1}>
            {rule.template.label}
          </Text>
          <ParameterInputs
            applied={rule}
            kind="text"
            columns={columns}
            onChange={(given) => setRules(applied.with(index, { ...rule, given }))}
          />
          <IconButton
            icon={IconX}
            label={`Remove ${rule.template.label}`}
            onClick={() => setRules(applied.toSpliced(index, 1))}
          />
        </Group>
      ))}
    </>
  );
}
