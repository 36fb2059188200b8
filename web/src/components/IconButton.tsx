import { ActionIcon, type ActionIconProps, Tooltip } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';

interface Props extends ActionIconProps {
  icon: Icon;
  label: string;
  onClick: () => void;
}

export function IconButton({ icon: Picture, label, ...props }: Props) {
  return (
    <Tooltip label={label} openDelay={400}>
      <ActionIcon variant="subtle" color="gray" aria-label={label} {...props}>
        <Picture size={16} />
      </ActionIcon>
    </Tooltip>
  );
}
