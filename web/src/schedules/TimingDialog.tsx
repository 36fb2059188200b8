import { Paper, Text } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Time, Timing } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { FormDialog } from '../components/FormDialog';
import { formatInZone, startTiming } from './timing';
import { TimingInputs } from './TimingInputs';

/** A timing that the server has accepted. */
export interface Planned {
  timing: Timing;
  next_times: Time[];
}

async function plan(timing: Timing): Promise<Planned> {
  return { timing, ...(await api.post<{ next_times: Time[] }>('/schedules/times', { timing })) };
}

function NextTimes({ timing }: { timing: Timing }) {
  const [settled] = useDebouncedValue(timing, 200);
  const { data, error } = useQuery({
    queryKey: ['/schedules/times', settled],
    queryFn: () => plan(settled),
    placeholderData: keepPreviousData,
    meta: { computed: true },
  });
  if (error) return <ErrorAlert error={error} />;
  return (
    <Paper bg="var(--canvas)" p="sm" mih={140} role="status" aria-label="Next times">
      <Text size="xs" c="dimmed" fw={500} mb={2}>
        Next times, in {data?.timing.timezone}
      </Text>
      {data?.next_times.map((time) => (
        <Text key={time} size="sm">
          {formatInZone(time, data.timing.timezone)}
        </Text>
      ))}
      {data?.next_times.length === 0 && <Text size="sm">None: that time has passed.</Text>}
    </Paper>
  );
}

interface Props {
  initial: Timing | undefined;
  onSave: (planned: Planned) => unknown;
  onClose: () => void;
}

export function TimingDialog({ initial, onSave, onClose }: Props) {
  const [timing, setTiming] = useState(() => initial ?? startTiming('daily'));
  const save = useAction(async () => onSave(await plan(timing)), { onSuccess: onClose });
  return (
    <FormDialog
      title={initial ? 'Edit schedule' : 'New schedule'}
      submit="Save schedule"
      size="lg"
      action={{ mutate: save.mutate, isPending: save.isPending }}
      onClose={onClose}
    >
      <TimingInputs timing={timing} onChange={setTiming} />
      <NextTimes timing={timing} />
    </FormDialog>
  );
}
