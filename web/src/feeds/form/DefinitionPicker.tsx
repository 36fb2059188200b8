import { Group, Select, type SelectProps } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState } from 'react';
import { usePaged } from '../../api/hooks';
import type { DocumentSummary, Reference } from '../../api/types';
import { IdSelect } from '../../components/IdSelect';
import { useDefinition } from './documents';

interface VersionProps extends Pick<SelectProps, 'label' | 'aria-label' | 'size'> {
  latest: number;
  reference: Reference;
  onChange: (reference: Reference) => void;
}

export function VersionSelect({ latest, reference, onChange, ...props }: VersionProps) {
  const versions = Array.from({ length: latest }, (_, index) => String(latest - index));
  return (
    <Select
      {...props}
      w={190}
      data={[
        { value: 'latest', label: 'Always the latest' },
        ...versions.map((value) => ({ value, label: `Version ${value}` })),
      ]}
      value={String(reference.version ?? 'latest')}
      onChange={(version) => onChange({ ...reference, version: Number(version) || null })}
    />
  );
}

interface Props {
  projectId: number;
  label: string;
  placeholder: string;
  value: Reference | null;
  onChange: (reference: Reference | null) => void;
}

/** Picks a published definition. The server does the searching, since there may be thousands. */
export function DefinitionPicker({ projectId, value, onChange, ...props }: Props) {
  const chosen = useDefinition(value);
  const [search, setSearch] = useState('');
  const [q] = useDebouncedValue(search === chosen?.name ? '' : search, 200);
  const found =
    usePaged<DocumentSummary>('/definitions', { project: projectId, published: true, q }).data ?? [];
  return (
    <Group align="flex-start" gap="xs">
      <IdSelect
        {...props}
        flex={1}
        searchable
        clearable
        nothingFoundMessage="No published definition matches"
        onSearchChange={setSearch}
        items={chosen && !found.some(({ id }) => id === chosen.id) ? [chosen, ...found] : found}
        value={value?.id ?? null}
        onChange={(id) => onChange(id === null ? null : { id, version: null })}
      />
      {value && (
        <VersionSelect label="Version" latest={chosen?.version ?? 0} reference={value} onChange={onChange} />
      )}
    </Group>
  );
}
