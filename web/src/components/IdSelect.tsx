import { Select, type SelectProps } from '@mantine/core';

interface Props extends Omit<SelectProps, 'data' | 'value' | 'onChange'> {
  items: { id: number; name: string }[] | undefined;
  value: number | null;
  onChange: (id: number | null) => void;
}

/** Picks one of the named things that the API lists. */
export function IdSelect({ items = [], value, onChange, ...props }: Props) {
  return (
    <Select
      nothingFoundMessage="Nothing to choose"
      {...props}
      data={items.map(({ id, name }) => ({ value: String(id), label: name }))}
      value={value === null ? null : String(value)}
      onChange={(id) => onChange(id === null ? null : Number(id))}
    />
  );
}
