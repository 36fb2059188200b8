import { Button, type ButtonProps } from '@mantine/core';
import type { Icon } from '@tabler/icons-react';
import { Link } from 'react-router';

export function LinkButton({ icon: Picture, ...props }: { to: string; icon?: Icon } & ButtonProps) {
  return <Button component={Link} leftSection={Picture && <Picture size={16} />} {...props} />;
}
