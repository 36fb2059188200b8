// What a schedule's timing starts as, and how it is said.
import type { Time, Timing } from '../api/types';

export const weekdayNames = ['Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat', 'Sun'];
export const monthNames = [
  'Jan',
  'Feb',
  'Mar',
  'Apr',
  'May',
  'Jun',
  'Jul',
  'Aug',
  'Sep',
  'Oct',
  'Nov',
  'Dec',
];
export const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const listed = new Intl.ListFormat('en-GB');

function dayIn(timeZone: string, daysAhead: number): string {
  // Sweden spells dates as ISO 8601 does.
  return new Date(Date.now() + daysAhead * 86_400_000).toLocaleDateString('sv', { timeZone });
}

/** A timing with only the members of its kind. It keeps the zone and the times of the one before. */
export function startTiming(kind: Timing['kind'], before?: Timing): Timing {
  const { timezone = ownZone, times = ['06:00'] } = before ?? {};
  switch (kind) {
    case 'once':
      return { kind, timezone, times: times.slice(0, 1), date: dayIn(timezone, 1) };
    case 'daily':
      return { kind, timezone, times, every_days: 1, date: dayIn(timezone, 0) };
    case 'weekly':
      return { kind, timezone, times, weekdays: [1, 2, 3, 4, 5] };
    case 'monthly':
      return { kind, timezone, times, days: [1] };
    case 'cron':
      return { kind, timezone, cron: '0 6 * * 1-5' };
  }
}

export function describeTiming({
  kind,
  date,
  times = [],
  every_days = 1,
  weekdays = [],
  months,
  days = [],
  cron,
}: Timing): string {
  const at = `at ${listed.format(times)}`;
  const named = (numbers: number[], names: string[]) => listed.format(numbers.map((n) => names[n - 1] ?? ''));
  switch (kind) {
    case 'once':
      return `Once, on ${date ?? ''} ${at}`;
    case 'daily':
      return every_days > 1 ? `Every ${every_days} days ${at}` : `Every day ${at}`;
    case 'weekly':
      return `Every ${weekdays.join() === '1,2,3,4,5' ? 'weekday' : named(weekdays, weekdayNames)} ${at}`;
    case 'monthly':
      return `On day ${listed.format(days.map(String))} of ${months?.length ? named(months, monthNames) : 'every month'} ${at}`;
    case 'cron':
      return `Cron ${cron ?? ''}`;
  }
}

/** As the clocks of a zone show it. */
export function formatInZone(time: Time, timeZone: string): string {
  return new Date(time).toLocaleString('en-GB', {
    timeZone,
    weekday: 'short',
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
  });
}
