import { Text, Textarea, TextInput } from '@mantine/core';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Agent } from '../api/types';
import { FormDialog } from '../components/FormDialog';

export const allowances = [
  {
    key: 'folders',
    label: 'Folders',
    example: '/srv/data',
    description: 'Absolute paths. It may read and write everything in and below them.',
  },
  {
    key: 'hosts',
    label: 'Hosts',
    example: 'db.example.com:5432',
    description: 'Names or addresses, with or without a port. *.example.com stands for many.',
  },
  {
    key: 'commands',
    label: 'Commands',
    example: '/usr/local/bin/upload',
    description: 'Absolute paths of the programs that a feed may run for each file.',
  },
] as const;

const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

export function AccessDialog({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const [name, setName] = useState(agent.name);
  const [texts, setTexts] = useState(() =>
    Object.fromEntries(allowances.map(({ key }) => [key, agent[key].join('\n')])),
  );
  const lists = Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, linesOf(text)]));
  const save = useAction(() => api.put(`/agents/${agent.id}`, { name, ...lists }), {
    inline: true,
    done: 'Saved',
    onSuccess: onClose,
  });
  return (
    <FormDialog title={`Access of ${agent.name}`} submit="Save" size="lg" action={save} onClose={onClose}>
      <TextInput
        label="Name"
        required
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <Text size="sm">
        The agent touches only what is listed here, one to a line. The contributors of every project can use
        all of it.
      </Text>
      {allowances.map(({ key, label, example, description }) => (
        <Textarea
          key={key}
          label={label}
          description={description}
          placeholder={example}
          autosize
          minRows={2}
          spellCheck={false}
          data-autofocus={key === 'folders' || undefined}
          classNames={{ input: 'mono' }}
          value={texts[key]}
          onChange={(event) => setTexts({ ...texts, [key]: event.currentTarget.value })}
        />
      ))}
    </FormDialog>
  );
}
