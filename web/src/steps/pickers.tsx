// The inputs that conditions and field rules share.
import { NativeSelect, TagsInput, TextInput } from '@mantine/core';
import type { Kind } from '../definitions/fieldTypes';
import type { Columns } from './columns';
import type { Applied } from './expressions/template';

const examples: Partial<Record<Kind, string>> = { date: 'yyyy-mm-dd', boolean: 'true or false' };

interface FieldProps {
  label: string;
  columns: Columns;
  value: string;
  onChange: (name: string) => void;
}

export function FieldPicker({ label, columns, value, onChange }: FieldProps) {
  return (
    <NativeSelect
      size="xs"
      flex={1}
      aria-label={label}
      data={[...new Set([...columns.names, value])]}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}

interface ParameterProps {
  applied: Applied;
  /** That of the subject. */
  kind: Kind;
  columns: Columns;
  onChange: (given: string[][]) => void;
}

export function ParameterInputs({ applied: { template, given }, kind, columns, onChange }: ParameterProps) {
  return template.parameters?.map(({ label, takes }, index) => {
    const values = given[index] ?? [];
    const [value = ''] = values;
    const set = (changed: string[]) => onChange(given.with(index, changed));
    const shared = { size: 'xs', flex: 1, 'aria-label': label, title: label };
    if (takes === 'field') {
      return (
        <FieldPicker
          key={label}
          label={label}
          columns={columns}
          value={value}
          onChange={(name) => set([name])}
        />
      );
    }
    if (takes === 'values') {
      return (
        <TagsInput
          key={label}
          {...shared}
          placeholder={value ? undefined : 'Enter adds one'}
          splitChars={[]}
          value={values.filter(Boolean)}
          onChange={set}
        />
      );
    }
    return (
      <TextInput
        key={label}
        {...shared}
        placeholder={(takes === 'value' ? examples[kind] : undefined) ?? label}
        value={value}
        onChange={(event) => set([event.currentTarget.value])}
      />
    );
  });
}
