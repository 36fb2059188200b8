import { Badge, Group, Skeleton, Stack, Text } from '@mantine/core';
import type { Preview } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { counted } from '../components/quantities';
import { PreviewTable } from './PreviewTable';
import { ProblemList } from './ProblemList';
import type { Reading } from './usePreview';

interface Props {
  label: string;
  reading: Reading<Preview>;
  /** The most that the rows take, as a CSS length. */
  height: string;
  /** Lines to strike out. */
  removed?: Set<number>;
  withProblems?: boolean;
}

export function PreviewResult({
  label,
  reading: { data, error },
  height,
  removed,
  withProblems = true,
}: Props) {
  if (error || data?.failure) return <ErrorAlert error={error ?? data?.failure} />;
  if (!data) return <Skeleton height={160} />;
  const having = (severity: string) => data.rows.filter((row) => row.severity === severity).length;
  const [bad, warned] = [having('error'), having('warning')];
  return (
    <Stack gap="xs" role="group" aria-label={label}>
      <Group gap={6}>
        <Text size="sm" fw={600} mr="auto">
          {label}
        </Text>
        <Badge color="gray">{`${data.has_more ? 'First ' : ''}${counted(data.rows.length, 'row')}`}</Badge>
        {removed && removed.size > 0 && <Badge>{removed.size} removed</Badge>}
        {warned > 0 && <Badge color="yellow">{warned} with warnings</Badge>}
        {bad > 0 && <Badge color="red">{bad} bad</Badge>}
        {data.rows.length > 0 && data.problems.length === 0 && <Badge color="green">No problems</Badge>}
      </Group>
      <PreviewTable label={label} preview={data} height={height} removed={removed} />
      {withProblems && <ProblemList problems={data.problems} notes={data.notes} />}
    </Stack>
  );
}
