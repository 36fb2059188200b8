import { Group, Radio, SimpleGrid, Text } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import classes from './ChoiceCards.module.css';

export interface Choice {
  label: string;
  icon: Icon;
  description?: string;
}

interface Props<Value extends string> {
  label: string;
  choices: Partial<Record<Value, Choice>>;
  value: Value | null;
  onChange: (value: Value) => void;
  columns?: number;
}

/** Radio buttons with room to explain themselves. */
export function ChoiceCards<Value extends string>({
  label,
  choices,
  value,
  onChange,
  columns,
}: Props<Value>) {
  const entries = Object.entries(choices) as [Value, Choice][];
  return (
    <Radio.Group label={label} value={value} onChange={(chosen) => onChange(chosen)}>
      <SimpleGrid cols={{ base: 1, sm: columns ?? entries.length }} spacing="xs" mt={4}>
        {entries.map(([key, { label: name, icon: Picture, description }]) => (
          <Radio.Card key={key} value={key} className={classes.card}>
            <Group gap="xs" wrap="nowrap" component="span" fz="sm" fw={600}>
              <Picture size={18} className={classes.icon} />
              {name}
            </Group>
            {description && (
              <Text span size="xs" c="dimmed">
                {description}
              </Text>
            )}
          </Radio.Card>
        ))}
      </SimpleGrid>
    </Radio.Group>
  );
}
