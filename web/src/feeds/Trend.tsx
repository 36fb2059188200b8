import { AreaChart, BarChart } from '@mantine/charts';
import { Group, Paper, Text } from '@mantine/core';

interface Props {
  title: string;
  /** The figure beside the title. */
  summary: string;
  kind: 'bars' | 'area';
  color: string;
  /** Oldest first. */
  points: { label: string; value: number | null }[];
  format: (value: number) => string;
}

const margin = { top: 12, left: 8 };

/** One quantity over time. */
export function Trend({ title, summary, kind, color, points, format }: Props) {
  const shared = {
    h: 128,
    data: points,
    dataKey: 'label',
    series: [{ name: 'value', label: title, color }],
    valueFormatter: format,
    tickLine: 'none' as const,
    xAxisProps: { minTickGap: 24 },
    yAxisProps: {
      width: 'auto' as const,
      tickCount: 3,
      allowDecimals: points.some(({ value }) => !Number.isInteger(value ?? 0)),
    },
  };
  return (
    <Paper component="figure" withBorder p="md" pb={4} m={0} miw={0}>
      <Group component="figcaption" justify="space-between" align="baseline" mb="sm">
        <Text size="sm" fw={600}>
          {title}
        </Text>
        <Text size="xs" c="dimmed">
          {summary}
        </Text>
      </Group>
      {kind === 'bars' ? (
        <BarChart
          {...shared}
          barChartProps={{ margin }}
          maxBarWidth={18}
          barProps={{ radius: [3, 3, 0, 0] }}
        />
      ) : (
        <AreaChart
          {...shared}
          areaChartProps={{ margin }}
          withDots={points.length < 10}
          curveType="linear"
          connectNulls={false}
        />
      )}
    </Paper>
  );
}
