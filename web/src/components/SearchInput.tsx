import { TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconSearch } from '@tabler/icons-react';
import { useState } from 'react';
import { useSearchParam } from './useSearchParam';

/** Edits the address's `?q=`. */
export function SearchInput({ label }: { label: string }) {
  const [q, setQ] = useSearchParam('q');
  const [typed, setTyped] = useState<string | null>(null);
  const search = useDebouncedCallback(setQ, 200);
  if (typed === q) setTyped(null);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={16} />}
      w={300}
      value={typed ?? q}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        search(value);
      }}
    />
  );
}
