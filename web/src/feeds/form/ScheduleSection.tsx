import { Switch, Text } from '@mantine/core';
import { ScheduleList } from '../../schedules/ScheduleList';
import { Schedules } from '../../schedules/Schedules';
import type { FeedForm } from './draft';

const watching = {
  label: 'Watch the folder',
  description: 'Each file loads as it arrives, with no need for a schedule.',
};
const streaming = {
  label: 'Stream changes',
  description: 'Changes follow as they are made, with no need for a schedule.',
};

export function ScheduleSection({ form: { saved, draft, change, keys, planned } }: { form: FeedForm }) {
  const fromDatabase = keys.isDatabase('source');
  return (
    <>
      {(!fromDatabase || keys.mode === 'replicate' || draft.continuous) && (
        <Switch
          {...(fromDatabase ? streaming : watching)}
          checked={draft.continuous}
          onChange={(event) => change({ continuous: event.currentTarget.checked })}
        />
      )}
      {planned && (
        <ScheduleList
          items={planned.items}
          editing={{
            save: (next, old) =>
              planned.set(
                old ? planned.items.map((item) => (item === old ? next : item)) : [...planned.items, next],
              ),
            remove: (old) => planned.set(planned.items.filter((item) => item !== old)),
          }}
        />
      )}
      {saved && (
        <>
          <Schedules of={`/feeds/${saved.id}`} canEdit />
          <Text size="xs" c="dimmed">
            Changes to schedules hold at once.
          </Text>
        </>
      )}
    </>
  );
}
