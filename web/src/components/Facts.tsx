import { SimpleGrid, type SimpleGridProps, Text } from '@mantine/core';
import type { ReactNode } from 'react';

interface Props {
  /** Those that are false or null are left out. */
  facts: Record<string, ReactNode>;
  columns?: SimpleGridProps['cols'];
  large?: boolean;
}

/** Values under their names. */
export function Facts({ facts, columns = { base: 2, md: 4 }, large }: Props) {
  return (
    <SimpleGrid component="dl" cols={columns} m={0}>
      {Object.entries(facts)
        .filter(([, value]) => value !== false && value !== null)
        .map(([name, value]) => (
          <div key={name}>
            <Text component="dt" size="xs" c="dimmed" fw={500}>
              {name}
            </Text>
            <Text component="dd" fz={large ? 22 : 'sm'} fw={large ? 650 : undefined} className="message">
              {value}
            </Text>
          </div>
        ))}
    </SimpleGrid>
  );
}
