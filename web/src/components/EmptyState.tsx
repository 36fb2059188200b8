import { Group, Stack, Text, ThemeIcon } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface Props {
  icon: Icon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Picture, title, action, children }: Props) {
  return (
    <Stack align="center" ta="center" gap={6} py={56} px="md">
      <ThemeIcon size={52} radius="lg" variant="light" mb="xs">
        <Picture size={28} stroke={1.5} />
      </ThemeIcon>
      <Text fw={650} size="lg">
        {title}
      </Text>
      <Text c="dimmed" size="sm" maw={460} component="div">
        {children}
      </Text>
      {action && (
        <Group mt="sm" justify="center">
          {action}
        </Group>
      )}
    </Stack>
  );
}
