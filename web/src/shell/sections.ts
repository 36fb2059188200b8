import {
  type Icon,
  IconActivity,
  IconArrowsExchange,
  IconFileDescription,
  IconFilterCheck,
  IconFolders,
  IconHistory,
  IconLayoutDashboard,
  IconListNumbers,
  IconPlug,
  IconServer2,
  IconSettings,
  IconUsers,
} from '@tabler/icons-react';
import type { Role } from '../api/types';

export interface NavigationSection {
  path: string;
  label: string;
  icon: Icon;
  /** The least that sees it. */
  role?: Role | 'admin';
}

/** Those whose content depends on the current project. */
export const projectSections: NavigationSection[] = [
  { path: '/', label: 'Overview', icon: IconLayoutDashboard },
  { path: '/definitions', label: 'Definitions', icon: IconFileDescription },
  { path: '/steps', label: 'Steps', icon: IconFilterCheck },
  { path: '/connections', label: 'Connections', icon: IconPlug },
  { path: '/feeds', label: 'Feeds', icon: IconArrowsExchange },
  { path: '/jobs', label: 'Jobs', icon: IconListNumbers },
  { path: '/runs', label: 'Runs', icon: IconActivity, role: 'manager' },
];

export const workspaceSections: NavigationSection[] = [
  { path: '/projects', label: 'Projects', icon: IconFolders },
  { path: '/agents', label: 'Agents', icon: IconServer2 },
  { path: '/admin/users', label: 'Users', icon: IconUsers, role: 'admin' },
  { path: '/admin/audit', label: 'Audit log', icon: IconHistory, role: 'admin' },
  { path: '/admin/settings', label: 'Settings', icon: IconSettings, role: 'admin' },
];
