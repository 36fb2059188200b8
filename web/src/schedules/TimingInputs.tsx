import {
  Button,
  Chip,
  Group,
  Input,
  MultiSelect,
  NumberInput,
  SegmentedControl,
  Select,
  TextInput,
} from '@mantine/core';
import { IconPlus, IconX } from '@tabler/icons-react';
import type { Timing } from '../api/types';
import { IconButton } from '../components/IconButton';
import { monthNames, startTiming, weekdayNames } from './timing';

const kinds = { once: 'One time', daily: 'Daily', weekly: 'Weekly', monthly: 'Monthly', cron: 'Cron' };
const zones = ['UTC', ...Intl.supportedValuesOf('timeZone')];
const dayNames = Array.from({ length: 31 }, (_, index) => String(index + 1));

const numbered = (names: string[]) => names.map((label, index) => ({ label, value: String(index + 1) }));
const inOrder = (values: string[]) => values.map(Number).toSorted((a, b) => a - b);

function TimesInput({
  times,
  many,
  onChange,
}: {
  times: string[];
  many: boolean;
  onChange: (times: string[]) => void;
}) {
  return (
    <Input.Wrapper label={many ? 'Times of day' : 'Time'} labelElement="div">
      <Group gap="xs">
        {times.map((time, index) => (
          <Group key={index} gap={2}>
            <TextInput
              type="time"
              required
              aria-label={`Time ${index + 1}`}
              value={time}
              onChange={(event) => onChange(times.with(index, event.currentTarget.value))}
            />
            {times.length > 1 && (
              <IconButton
                icon={IconX}
                label={`Remove time ${index + 1}`}
                onClick={() => onChange(times.toSpliced(index, 1))}
              />
            )}
          </Group>
        ))}
        {many && (
          <Button
            variant="subtle"
            size="compact-sm"
            leftSection={<IconPlus size={14} />}
            onClick={() => onChange([...times, '18:00'])}
          >
            Add a time
          </Button>
        )}
      </Group>
    </Input.Wrapper>
  );
}

export function TimingInputs({ timing, onChange }: { timing: Timing; onChange: (timing: Timing) => void }) {
  const { kind } = timing;
  const change = (some: Partial<Timing>) => onChange({ ...timing, ...some });
  const date = (label: string) => (
    <TextInput
      type="date"
      label={label}
      required={kind === 'once'}
      value={timing.date ?? ''}
      onChange={(event) => change({ date: event.currentTarget.value || undefined })}
    />
  );
  return (
    <>
      <SegmentedControl
        aria-label="How often"
        data={Object.entries(kinds).map(([value, label]) => ({ value, label }))}
        value={kind}
        onChange={(chosen) => onChange(startTiming(chosen as Timing['kind'], timing))}
      />
      {kind === 'once' && date('Date')}
      {kind === 'daily' && (
        <Group grow>
          <NumberInput
            label="Days from one run to the next"
            min={1}
            allowDecimal={false}
            hideControls
            placeholder="1"
            value={timing.every_days ?? ''}
            onChange={(days) => change({ every_days: Number(days) || undefined })}
          />
          {date('Starting on')}
        </Group>
      )}
      {kind === 'weekly' && (
        <Chip.Group
          multiple
          value={timing.weekdays?.map(String)}
          onChange={(days) => change({ weekdays: inOrder(days) })}
        >
          <Group gap={6} role="group" aria-label="Weekdays">
            {numbered(weekdayNames).map(({ label, value }) => (
              <Chip key={value} value={value} radius="md">
                {label}
              </Chip>
            ))}
          </Group>
        </Chip.Group>
      )}
      {kind === 'monthly' && (
        <Group grow align="flex-start">
          <MultiSelect
            label="Days of the month"
            searchable
            data={dayNames}
            value={timing.days?.map(String) ?? []}
            onChange={(days) => change({ days: inOrder(days) })}
          />
          <MultiSelect
            label="Months"
            placeholder={timing.months?.length ? undefined : 'Every month'}
            data={numbered(monthNames)}
            value={timing.months?.map(String) ?? []}
            onChange={(months) => change({ months: months.length > 0 ? inOrder(months) : undefined })}
          />
        </Group>
      )}
      {kind === 'cron' ? (
        <TextInput
          label="Cron expression"
          required
          description="Minute, hour, day, month and weekday. */15 * * * * is every quarter of an hour."
          classNames={{ input: 'mono' }}
          value={timing.cron ?? ''}
          onChange={(event) => change({ cron: event.currentTarget.value })}
        />
      ) : (
        <TimesInput
          times={timing.times ?? []}
          many={kind !== 'once'}
          onChange={(times) => change({ times })}
        />
      )}
      <Select
        label="Time zone"
        searchable
        data={[...new Set([timing.timezone, ...zones])]}
        value={timing.timezone}
        onChange={(zone) => change({ timezone: zone ?? timing.timezone })}
      />
    </>
  );
}
