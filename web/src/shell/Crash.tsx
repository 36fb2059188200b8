import { Button } from '@mantine/core';
import { IconBug } from '@tabler/icons-react';
import { useRouteError } from 'react-router';
import { EmptyState } from '../components/EmptyState';

/** In place of a page that has thrown. */
export function Crash() {
  const error = useRouteError();
  return (
    <EmptyState
      icon={IconBug}
      title="This page has run into a fault"
      action={<Button onClick={() => window.location.reload()}>Reload</Button>}
    >
      {error instanceof Error && error.message}
    </EmptyState>
  );
}
