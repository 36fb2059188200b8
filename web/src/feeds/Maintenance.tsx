import { Button, Code, Group, Stack, Text } from '@mantine/core';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Feed } from '../api/types';
import { confirm } from '../components/confirm';
import { ErrorAlert } from '../components/ErrorAlert';
import { NameCell } from '../components/ListTable';
import { Section } from '../components/Section';

const commands = {
  status: {
    title: 'Status',
    button: 'Show status',
    about: 'The latest loads, the position, and the files that wait.',
  },
  verify: {
    title: 'Verify',
    button: 'Verify the target',
    about: 'Compares the target with its receipts and with the source.',
  },
  reset: {
    title: 'Reset',
    button: 'Reset the feed',
    about: 'Forgets what was loaded. The target keeps its rows.',
  },
};

export function Maintenance({ feed, canReset }: { feed: Feed; canReset: boolean }) {
  const command = useAction((name: string) => api.post<{ text: string }>(`/feeds/${feed.id}/${name}`), {
    inline: true,
  });
  const reset = () =>
    confirm({
      title: `Reset ${feed.name}?`,
      message:
        feed.mode === 'replicate'
          ? 'It forgets its position, and drops its slot if it has one. The next run loads every table again.'
          : 'It forgets its loads, files, watermark and types, so the next run starts from the beginning. If it appends, that run stops until the target is emptied or it is run afresh.',
      action: 'Reset',
      onConfirm: () => command.mutate('reset'),
    });
  return (
    <Section title="Maintenance">
      <Stack>
        {Object.entries(commands)
          .filter(([name]) => name !== 'reset' || canReset)
          .map(([name, { title, button, about }]) => (
            <Group key={name} justify="space-between" wrap="nowrap">
              <NameCell name={title} detail={about} />
              <Button
                variant="default"
                w={170}
                flex="none"
                loading={command.isPending && command.variables === name}
                disabled={command.isPending}
                onClick={() => (name === 'reset' ? reset() : command.mutate(name))}
              >
                {button}
              </Button>
            </Group>
          ))}
        <ErrorAlert error={command.error} />
        <Text component="div" role="status" aria-label="Result">
          {command.data && (
            <Code block className="message">
              {command.data.text}
            </Code>
          )}
        </Text>
      </Stack>
    </Section>
  );
}
