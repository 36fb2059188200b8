import { Button, Group, Stack, Switch, Text } from '@mantine/core';
import { IconCalendarPlus, IconPencil, IconTrash } from '@tabler/icons-react';
import { useState } from 'react';
import { IconButton } from '../components/IconButton';
import { Dimmed, ListTable, NameCell } from '../components/ListTable';
import { describeTiming, formatInZone } from './timing';
import { type Planned, TimingDialog } from './TimingDialog';

interface Props<Item> {
  items: Item[];
  /** Left out, the list can only be read. */
  editing?: {
    /** `item` is the one that it replaces. */
    save: (planned: Planned, item: Item | undefined) => unknown;
    remove: (item: Item) => void;
    enable?: (item: Item, enabled: boolean) => void;
  };
}

function upcoming({ timing, next_times, enabled }: Planned & { enabled?: boolean }) {
  if (enabled === false) return <Dimmed>Off</Dimmed>;
  if (next_times.length === 0) return <Dimmed>Over</Dimmed>;
  return next_times.slice(0, 3).map((time, index) => (
    <Text
      key={time}
      textWrap="nowrap"
      size={index === 0 ? 'sm' : 'xs'}
      c={index === 0 ? undefined : 'dimmed'}
    >
      {formatInZone(time, timing.timezone)}
    </Text>
  ));
}

export function ScheduleList<Item extends Planned & { enabled?: boolean }>({ items, editing }: Props<Item>) {
  const [opened, setOpened] = useState<{ item?: Item } | null>(null);
  return (
    <Stack gap="sm">
      {items.length === 0 ? (
        <Dimmed>There is no schedule yet.</Dimmed>
      ) : (
        <ListTable
          label="Schedules"
          rows={items}
          rowKey={(_, index) => index}
          columns={[
            {
              title: 'When',
              cell: ({ timing }) => <NameCell name={describeTiming(timing)} detail={timing.timezone} />,
            },
            { title: 'Next times', cell: upcoming },
            editing !== undefined && {
              title: 'Actions',
              kind: 'actions',
              cell: (item) => (
                <Group gap={4} justify="flex-end" wrap="nowrap">
                  {editing.enable && (
                    <Switch
                      mr="xs"
                      aria-label="Enabled"
                      checked={item.enabled}
                      onChange={(event) => editing.enable?.(item, event.currentTarget.checked)}
                    />
                  )}
                  <IconButton icon={IconPencil} label="Edit schedule" onClick={() => setOpened({ item })} />
                  <IconButton icon={IconTrash} label="Delete schedule" onClick={() => editing.remove(item)} />
                </Group>
              ),
            },
          ]}
        />
      )}
      {editing && (
        <div>
          <Button
            variant="default"
            leftSection={<IconCalendarPlus size={16} />}
            onClick={() => setOpened({})}
          >
            Add a schedule
          </Button>
        </div>
      )}
      {opened && (
        <TimingDialog
          initial={opened.item?.timing}
          onSave={(planned) => editing?.save(planned, opened.item)}
          onClose={() => setOpened(null)}
        />
      )}
    </Stack>
  );
}
