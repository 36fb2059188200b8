import { TextInput } from '@mantine/core';

interface Named {
  name: string;
  description: string;
}

/** A name and a description, as two inputs. */
export function NameInputs({ value, onChange }: { value: Named; onChange: (some: Partial<Named>) => void }) {
  return (
    <>
      <TextInput
        label="Name"
        required
        data-autofocus
        value={value.name}
        onChange={(event) => onChange({ name: event.currentTarget.value })}
      />
      <TextInput
        label="Description"
        value={value.description}
        onChange={(event) => onChange({ description: event.currentTarget.value })}
      />
    </>
  );
}
