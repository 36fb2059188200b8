import { Group, Text } from '@mantine/core';

export function Logo() {
  return (
    <Group gap={10} wrap="nowrap">
      <img src="/icon.svg" alt="" width={30} height={30} />
      <Text c="white" fw={700} fz={19} lts="-0.02em">
        Flatbed
      </Text>
    </Group>
  );
}
