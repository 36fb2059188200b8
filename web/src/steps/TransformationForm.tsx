import { Button, Group, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import { Section } from '../components/Section';
import { freeName } from '../definitions/formats';
import { editYaml, entriesAt, moveYaml, renameYaml, setIn, setYaml } from '../yaml/document';
import { ChainInput } from './ChainInput';
import { quoteName } from './expressions/template';
import { ItemList, type StepFormProps } from './ItemList';

const all = '*';

export function TransformationForm({ yaml, edit, columns }: StepFormProps) {
  const entries = entriesAt(yaml, ['columns']);
  const names = entries.map(([name]) => name);
  const set = (name: string, expression: string) =>
    edit((text) => setYaml(text, ['columns', name], expression));
  const add = () =>
    set(
      freeName(
        names.map((name) => ({ name })),
        names.length + 1,
      ),
      quoteName(columns.names[0] ?? 'field'),
    );

  /** Puts each of the source's columns in the place of the star, so that it can be changed, moved or removed. */
  const listAll = () =>
    edit((text) => {
      const listed = editYaml(text, (document) => {
        for (const name of columns.names) {
          if (!names.includes(name)) setIn(document, ['columns', name], quoteName(name));
        }
        setIn(document, ['columns', all], undefined);
      });
      const order = names.flatMap((name) =>
        name === all ? columns.names : columns.names.includes(name) ? [] : name,
      );
      const positionOf = (sorted: string, name: string) =>
        entriesAt(sorted, ['columns']).findIndex(([key]) => key === name);
      return order.reduce(
        (sorted, name, to) => moveYaml(sorted, ['columns'], positionOf(sorted, name), to),
        listed,
      );
    });

  const source = (
    <Group justify="space-between" mih={30}>
      <Text size="sm" fw={500}>
        All columns of the source
      </Text>
      <Button variant="default" size="xs" disabled={columns.names.length === 0} onClick={listAll}>
        List them one by one
      </Button>
    </Group>
  );
  return (
    <Section title="Columns" description="The whole output, in order: fields, with rules applied in turn.">
      <ItemList
        noun="column"
        at="columns"
        edit={edit}
        onAdd={add}
        actions={
          !names.includes(all) && (
            <Button variant="subtle" size="xs" onClick={() => set(all, all)}>
              Add all columns of the source
            </Button>
          )
        }
        items={entries.map(([name, expression], index) => [
          name,
          name === all ? (
            source
          ) : (
            <ChainInput
              heading={
                <ColumnName
                  name={name}
                  taken={[...names, all]}
                  onChange={(to) => edit((text) => renameYaml(text, ['columns'], index, to))}
                />
              }
              value={expression}
              columns={columns}
              onChange={(changed) => set(name, changed)}
            />
          ),
        ])}
      />
    </Section>
  );
}

/** A name that is empty or taken cannot be a key, so it stays in the input. */
function ColumnName({
  name,
  taken,
  onChange,
}: {
  name: string;
  taken: string[];
  onChange: (name: string) => void;
}) {
  const [refused, setRefused] = useState<string | null>(null);
  return (
    <TextInput
      size="xs"
      flex={1}
      aria-label="Column name"
      styles={{ input: { fontWeight: 600 } }}
      error={refused ? 'Another column has this name.' : refused !== null}
      value={refused ?? name}
      onBlur={() => setRefused(null)}
      onChange={({ currentTarget: { value } }) => {
        const isFree = value !== '' && (value === name || !taken.includes(value));
        setRefused(isFree ? null : value);
        if (isFree) onChange(value);
      }}
    />
  );
}
