import { Button, Center, Loader } from '@mantine/core';
import { IconCloudOff, IconMapQuestion } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { hasStatus } from '../api/client';
import { EmptyState } from './EmptyState';

interface Props<T> {
  query: { data: T | undefined; error: Error | null; refetch: () => unknown };
  children: (data: T) => ReactNode;
}

/** A query's data once it is there, and until then a spinner or what went wrong. */
export function Loaded<T>({ query, children }: Props<T>) {
  if (query.data !== undefined) return children(query.data);
  if (hasStatus(query.error, 404)) return <NotFound />;
  if (query.error) {
    return (
      <EmptyState
        icon={IconCloudOff}
        title="This could not be loaded"
        action={
          <Button variant="default" onClick={() => query.refetch()}>
            Try again
          </Button>
        }
      >
        {query.error.message}
      </EmptyState>
    );
  }
  return (
    <Center py={64} role="status" aria-label="Loading">
      <Loader size="sm" />
    </Center>
  );
}

export function NotFound() {
  return (
    <EmptyState icon={IconMapQuestion} title="Nothing is here">
      It may have been deleted, or belong to a project that you are not in.
    </EmptyState>
  );
}
