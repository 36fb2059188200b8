import { Burger, Drawer } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Outlet, ScrollRestoration } from 'react-router';
import { CommandPalette } from './CommandPalette';
import { Logo } from './Logo';
import classes from './Shell.module.css';
import { Sidebar } from './Sidebar';

export function Shell() {
  const [opened, { open, close }] = useDisclosure();
  return (
    <div className={classes.shell}>
      <header className={classes.top}>
        <a href="#content" className={classes.skip}>
          Skip to content
        </a>
        <div className={classes.wide}>
          <Sidebar />
        </div>
        <div className={classes.narrow}>
          <Logo />
          <Burger color="white" size="sm" aria-label="Open the navigation" onClick={open} />
        </div>
      </header>
      <Drawer
        opened={opened}
        onClose={close}
        position="left"
        size={240}
        padding={0}
        withCloseButton={false}
        attributes={{ content: { 'aria-label': 'Navigation' } }}
      >
        <Sidebar onNavigate={close} />
      </Drawer>
      <main id="content" tabIndex={-1} className={classes.main}>
        <Outlet />
      </main>
      <CommandPalette />
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </div>
  );
}
