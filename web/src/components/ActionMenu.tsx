import { ActionIcon, Menu } from '@mantine/core';
import { type Icon, IconDots } from '@tabler/icons-react';

interface Action {
  label: string;
  icon: Icon;
  onClick: () => void;
  danger?: boolean;
}

interface Props {
  label: string;
  /** Those that are false are left out. */
  actions: (Action | false)[];
  /** Whether it stands among the buttons of a page's header. */
  large?: boolean;
}

export function ActionMenu({ label, actions, large }: Props) {
  const shown = actions.filter((action) => action !== false);
  if (shown.length === 0) return null;
  return (
    <Menu>
      <Menu.Target>
        <ActionIcon
          aria-label={label}
          color="gray"
          variant={large ? 'default' : 'subtle'}
          size={large ? 36 : 28}
        >
          <IconDots size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {shown.map(({ label: name, icon: Picture, onClick, danger }) => (
          <Menu.Item
            key={name}
            leftSection={<Picture size={16} />}
            color={danger ? 'red' : undefined}
            onClick={onClick}
          >
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
