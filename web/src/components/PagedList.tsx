import { Paper } from '@mantine/core';
import { IconSearchOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import type { usePaged } from '../api/hooks';
import { EmptyState } from './EmptyState';
import { Loaded } from './Loaded';
import { LoadMore } from './LoadMore';

interface Props<Row> {
  query: ReturnType<typeof usePaged<Row>>;
  /** Whether a search or a filter may be why there are no rows. */
  filtered?: boolean;
  empty?: ReactNode;
  children: (rows: Row[]) => ReactNode;
}

/** The card of a list that grows by pages. */
export function PagedList<Row>({ query, filtered, empty, children }: Props<Row>) {
  const nothing = filtered ? <EmptyState icon={IconSearchOff} title="Nothing matches" /> : empty;
  return (
    <>
      <Paper withBorder style={{ overflow: 'hidden' }}>
        <Loaded query={query}>{(rows) => (rows.length > 0 ? children(rows) : nothing)}</Loaded>
      </Paper>
      <LoadMore query={query} />
    </>
  );
}
