import { Badge, Group, Stack, Switch } from '@mantine/core';
import { IconArrowDown, IconArrowUp, IconX } from '@tabler/icons-react';
import { useAll } from '../api/hooks';
import type { FeedSummary, Job } from '../api/types';
import { IconButton } from '../components/IconButton';
import { IdSelect } from '../components/IdSelect';
import { ListTable, NameCell } from '../components/ListTable';
import { Loaded } from '../components/Loaded';

type Entries = Job['feeds'];

interface Props {
  projectId: number;
  entries: Entries;
  /** Without it, the list can only be read. */
  onChange?: (entries: Entries) => void;
}

function Controls({
  name,
  index,
  entries,
  onChange,
}: { name: string; index: number } & Required<Omit<Props, 'projectId'>>) {
  const entry = entries[index];
  if (!entry) return null;
  const others = entries.toSpliced(index, 1);
  const moveTo = (place: number) => onChange(others.toSpliced(place, 0, entry));
  return (
    <Group gap={4} justify="flex-end" wrap="nowrap">
      <Switch
        mr="xs"
        aria-label={`Run ${name}`}
        checked={entry.enabled}
        onChange={() => onChange(entries.with(index, { ...entry, enabled: !entry.enabled }))}
      />
      <IconButton
        icon={IconArrowUp}
        label={`Move ${name} up`}
        disabled={index === 0}
        onClick={() => moveTo(index - 1)}
      />
      <IconButton
        icon={IconArrowDown}
        label={`Move ${name} down`}
        disabled={index === others.length}
        onClick={() => moveTo(index + 1)}
      />
      <IconButton icon={IconX} label={`Remove ${name}`} onClick={() => onChange(others)} />
    </Group>
  );
}

/** A job's feeds, in the order in which they run. */
export function JobFeeds({ projectId, entries, onChange }: Props) {
  const query = useAll<FeedSummary>('/feeds', { project: projectId });
  return (
    <Loaded query={query}>
      {(feeds) => {
        const rows = entries.flatMap(({ feed_id, enabled }, index) =>
          feeds.filter(({ id }) => id === feed_id).map((feed) => ({ ...feed, enabled, index })),
        );
        return (
          <Stack gap="sm">
            {rows.length > 0 && (
              <ListTable
                label="Feeds in order"
                rows={rows}
                rowKey={({ id }) => id}
                columns={[
                  { title: 'Order', width: 60, cell: ({ index }) => index + 1 },
                  {
                    title: 'Feed',
                    cell: ({ id, name, source, target }) => (
                      <NameCell name={name} to={`/feeds/${id}`} detail={`${source} → ${target}`} />
                    ),
                  },
                  {
                    title: 'State',
                    kind: 'actions',
                    cell: ({ name, index, enabled }) =>
                      onChange ? (
                        <Controls name={name} index={index} entries={entries} onChange={onChange} />
                      ) : (
                        !enabled && <Badge color="gray">Disabled</Badge>
                      ),
                  },
                ]}
              />
            )}
            {onChange && (
              <IdSelect
                key={entries.length}
                label="Add a feed"
                searchable
                items={feeds.filter(({ id }) => !entries.some(({ feed_id }) => feed_id === id))}
                value={null}
                onChange={(id) => id !== null && onChange([...entries, { feed_id: id, enabled: true }])}
              />
            )}
          </Stack>
        );
      }}
    </Loaded>
  );
}
