import { Avatar, Menu, useMantineColorScheme } from '@mantine/core';
import { IconCheck, IconDeviceDesktop, IconLogout, IconMoon, IconSun, IconUser } from '@tabler/icons-react';
import { Link } from 'react-router';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import { useSession } from '../session/session';
import classes from './Sidebar.module.css';

const schemes = [
  { scheme: 'light', label: 'Light', icon: IconSun },
  { scheme: 'dark', label: 'Dark', icon: IconMoon },
  { scheme: 'auto', label: 'As the system', icon: IconDeviceDesktop },
] as const;

export function AccountMenu() {
  const { user, version } = useSession();
  const { colorScheme, setColorScheme } = useMantineColorScheme();
  // A fresh page holds nothing of this user's.
  const signOut = useAction(() => api.delete('/session'), { onSuccess: () => window.location.assign('/') });
  return (
    <Menu position="top-start" width={220}>
      <Menu.Target>
        <button type="button" className={classes.item}>
          <Avatar component="span" name={user.name} color="blue" variant="filled" size={30} aria-hidden />
          <span className={classes.lines}>
            <strong>{user.name}</strong> <small>{user.email}</small>
          </span>
        </button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>Flatbed {version}</Menu.Label>
        <Menu.Item component={Link} to="/account" leftSection={<IconUser size={16} />}>
          Your account
        </Menu.Item>
        <Menu.Divider />
        {schemes.map(({ scheme, label, icon: Icon }) => (
          <Menu.Item
            key={scheme}
            leftSection={<Icon size={16} />}
            rightSection={scheme === colorScheme && <IconCheck size={16} />}
            onClick={() => setColorScheme(scheme)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<IconLogout size={16} />} onClick={() => signOut.mutate()}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
