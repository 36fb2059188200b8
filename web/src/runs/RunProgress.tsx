import { Group, Progress, Text } from '@mantine/core';
import type { Run } from '../api/types';
import { formatBytes } from '../components/quantities';

function activity({ status, trigger, progress, message }: Run): string {
  if (progress) return `Reading ${progress.file}`;
  if (status === 'queued') return 'Waiting for the agent';
  if (message) return message;
  return trigger === 'continuous' ? 'Waiting for new files or changes' : 'Looking for what is new';
}

/** What an active run is doing. */
export function RunProgress({ run }: { run: Run }) {
  const { read = 0, size = null } = run.progress ?? {};
  const isIdle = run.trigger === 'continuous' && !run.progress;
  return (
    <div>
      <Group justify="space-between" wrap="nowrap">
        <Text size="sm" c="dimmed" className="message">
          {activity(run)}
        </Text>
        {size !== null && (
          <Text size="xs" c="dimmed" flex="none">
            {formatBytes(read)} of {formatBytes(size)}
          </Text>
        )}
      </Group>
      {!isIdle && (
        <Progress
          mt={6}
          aria-label={`Progress of ${run.feed}`}
          animated={!size}
          value={size ? Math.min(100, (100 * read) / size) : 100}
        />
      )}
    </div>
  );
}
