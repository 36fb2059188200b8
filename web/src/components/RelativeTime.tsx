import { useInterval } from '@mantine/hooks';
import { useState } from 'react';
import type { Time } from '../api/types';

const relative = new Intl.RelativeTimeFormat('en', { numeric: 'auto' });
const absolute = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const units = [
  ['year', 365 * 86_400],
  ['month', 30 * 86_400],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

function describe(seconds: number): string {
  const unit = units.find(([, size]) => Math.abs(seconds) >= size);
  if (unit) return relative.format(Math.round(seconds / unit[1]), unit[0]);
  return seconds > 30 ? 'in under a minute' : 'just now';
}

/** As in "5 minutes ago", with the exact time on hover. */
export function RelativeTime({ time }: { time: Time }) {
  const [now, setNow] = useState(Date.now);
  useInterval(() => setNow(Date.now()), 15_000, { autoInvoke: true });
  const date = new Date(time);
  return (
    <time dateTime={time} title={absolute.format(date)}>
      {describe((date.getTime() - now) / 1000)}
    </time>
  );
}
