import { spotlight } from '@mantine/spotlight';
import { IconSearch } from '@tabler/icons-react';
import { NavLink } from 'react-router';
import { AccountMenu } from './AccountMenu';
import { Logo } from './Logo';
import { ProjectSwitcher } from './ProjectSwitcher';
import type { NavigationSection } from './sections';
import classes from './Sidebar.module.css';
import { useSections } from './useSections';

export function Sidebar({ onNavigate }: { onNavigate?: () => void }) {
  const { ofProject, ofWorkspace } = useSections();
  const link = ({ path, label, icon: Icon }: NavigationSection) => (
    <NavLink key={path} to={path} className={classes.item} onClick={onNavigate}>
      <Icon size={18} stroke={1.7} />
      {label}
    </NavLink>
  );
  return (
    <div className={classes.sidebar}>
      <div className={classes.logo}>
        <Logo />
      </div>
      <ProjectSwitcher />
      <button type="button" className={classes.item} onClick={spotlight.open}>
        <IconSearch size={18} stroke={1.7} />
        Search
        <kbd aria-hidden>{navigator.userAgent.includes('Mac') ? '⌘ K' : 'Ctrl K'}</kbd>
      </button>
      <nav aria-label="Main" className={classes.links}>
        {ofProject.map(link)}
        <div className={classes.heading}>Workspace</div>
        {ofWorkspace.map(link)}
      </nav>
      <AccountMenu />
    </div>
  );
}
