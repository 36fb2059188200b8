import { api } from '../api/client';
import { useAction, useAll } from '../api/hooks';
import type { Schedule } from '../api/types';
import { Loaded } from '../components/Loaded';
import { useDeletion } from '../components/useDeletion';
import { ScheduleList } from './ScheduleList';
import { describeTiming } from './timing';
import type { Planned } from './TimingDialog';

/** The stored schedules of a feed or job, whose path is `of`. Changes are saved at once. */
export function Schedules({ of, canEdit }: { of: string; canEdit: boolean }) {
  const query = useAll<Schedule>(`${of}/schedules`, {}, { poll: 30_000 });
  const remove = useDeletion();
  const update = ({ id, timing, enabled }: Schedule) => api.put(`/schedules/${id}`, { timing, enabled });
  const switching = useAction(update);
  const editing = {
    save: ({ timing }: Planned, old: Schedule | undefined) =>
      old ? update({ ...old, timing }) : api.post(`${of}/schedules`, { timing }),
    remove: ({ id, timing }: Schedule) => remove(`/schedules/${id}`, 'this schedule', describeTiming(timing)),
    enable: (schedule: Schedule, enabled: boolean) => switching.mutate({ ...schedule, enabled }),
  };
  return (
    <Loaded query={query}>
      {(items) => <ScheduleList items={items} editing={canEdit ? editing : undefined} />}
    </Loaded>
  );
}
