import { Button, Stack } from '@mantine/core';
import { IconChevronDown, IconChevronRight } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';

interface Props {
  label: string;
  /** How many of the settings within have a value. */
  stated: number;
  children: ReactNode;
}

/** Settings that few need. */
export function Disclosure({ label, stated, children }: Props) {
  const [opened, setOpened] = useState(false);
  const Chevron = opened ? IconChevronDown : IconChevronRight;
  return (
    <Stack gap="xs">
      <div>
        <Button
          variant="subtle"
          size="compact-sm"
          ml={-8}
          aria-expanded={opened}
          leftSection={<Chevron size={16} />}
          onClick={() => setOpened(!opened)}
        >
          {label}
          {stated > 0 && ` (${stated} set)`}
        </Button>
      </div>
      {opened && children}
    </Stack>
  );
}
