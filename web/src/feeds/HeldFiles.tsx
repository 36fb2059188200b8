import { Badge, Button, Group } from '@mantine/core';
import type { Feed, HeldFile } from '../api/types';
import { confirm } from '../components/confirm';
import { Dimmed, ListTable, NameCell } from '../components/ListTable';
import { Section } from '../components/Section';
import { useStartRun } from './useStartRun';

const resolutions = {
  skip: { label: 'Skip it', effect: 'None of its rows load, now or later.' },
  load: {
    label: 'Load it anyway',
    effect: 'All its rows load, even if the target has them from another file.',
  },
  append: { label: 'Add its new rows', effect: 'The rows that were added at its end load.' },
  supersede: {
    label: 'Replace its old rows',
    effect: 'The rows that it gave before are deleted, and its present ones load.',
  },
};

export function HeldFiles({ feed, canResolve }: { feed: Feed; canResolve: boolean }) {
  const start = useStartRun(feed.id);
  const choices = ({ file, actions }: HeldFile) => (
    <Group gap="xs" justify="flex-end" wrap="nowrap">
      {actions.length === 0 && <Dimmed>Correct the file or its definition</Dimmed>}
      {actions.map((action) => {
        const { label, effect } = resolutions[action];
        const resolve = () => start.mutate({ resolve: { file, action } });
        return (
          <Button
            key={action}
            variant="default"
            size="xs"
            onClick={() =>
              confirm({ title: file, message: effect, action: label, danger: false, onConfirm: resolve })
            }
          >
            {label}
          </Button>
        );
      })}
    </Group>
  );
  return (
    <Section
      title="Held files"
      description="These do not load until someone decides."
      actions={<Badge color="orange">Needs attention</Badge>}
    >
      <ListTable
        label="Held files"
        rows={feed.held}
        rowKey={({ file }) => file}
        columns={[
          { title: 'File', width: '25%', cell: ({ file }) => <NameCell name={file} /> },
          { title: 'Why', cell: ({ reason }) => <span className="message">{reason}</span> },
          canResolve && { title: 'Actions', kind: 'actions', cell: choices },
        ]}
      />
    </Section>
  );
}
