import { Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { PageTitle } from '../components/PageHeader';
import { Logo } from '../shell/Logo';
import classes from './Doorway.module.css';

const record = [
  ['00417', 'id'],
  ['ZURICH  ', 'site'],
  ['20240131', 'paid_on'],
  ['0512550', 'amount'],
];

/** The frame of the pages that need no login. */
export function Doorway({ title, lead, children }: { title: string; lead: string; children: ReactNode }) {
  return (
    <div className={classes.doorway}>
      <PageTitle title={title} />
      <aside className={classes.poster}>
        <Logo />
        <div>
          <div className={classes.record} aria-hidden>
            {record.map(([text, name]) => (
              <span key={name} data-name={name}>
                {text}
              </span>
            ))}
          </div>
          <p className={classes.claim}>Describe a file once. Every row arrives, or you learn why not.</p>
        </div>
        <span>Files, databases and lakes, moved on schedule.</span>
      </aside>
      <main className={classes.form}>
        <Title order={1}>{title}</Title>
        <Text c="dimmed" mt={4} mb="xl">
          {lead}
        </Text>
        {children}
      </main>
    </div>
  );
}
