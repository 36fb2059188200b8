import { Box, Button, Group, Paper, Stack } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { IconButton } from '../components/IconButton';
import { dropTarget, ReorderHandle } from '../components/ReorderHandle';
import { type Edit, type Mapping, moveYaml, setYaml } from '../yaml/document';
import type { Columns } from './columns';

export interface StepFormProps {
  yaml: string;
  keys: Mapping;
  edit: Edit;
  columns: Columns;
}

interface Props {
  /** What an item is called. */
  noun: string;
  /** The key of the list or mapping. */
  at: string;
  /** Each with its key or index there. */
  items: [string | number, ReactNode][];
  edit: Edit;
  onAdd: () => void;
  actions?: ReactNode;
}

/** The rules, conditions or columns of a step, as cards that can be added, moved and removed. */
export function ItemList({ noun, at, items, edit, onAdd, actions }: Props) {
  const onMove = (from: number, to: number) => edit((text) => moveYaml(text, [at], from, to));
  return (
    <Stack gap="sm">
      {items.map(([key, content], index) => {
        const name = `${noun} ${index + 1}`;
        const position = { index, count: items.length, onMove };
        return (
          <Paper
            key={index}
            withBorder
            py="sm"
            px={4}
            bg="var(--canvas)"
            role="group"
            aria-label={name}
            {...dropTarget(position)}
          >
            <Group align="flex-start" wrap="nowrap" gap={4}>
              <Box mt={3}>
                <ReorderHandle name={name} {...position} />
              </Box>
              <Stack flex={1} miw={0} gap="xs">
                {content}
              </Stack>
              <IconButton
                icon={IconTrash}
                label={`Remove ${name}`}
                onClick={() => edit((text) => setYaml(text, [at, key], undefined))}
              />
            </Group>
          </Paper>
        );
      })}
      <Group gap="xs">
        <Button variant="light" size="xs" leftSection={<IconPlus size={15} />} onClick={onAdd}>
          Add {noun}
        </Button>
        {actions}
      </Group>
    </Stack>
  );
}
