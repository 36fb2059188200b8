import { Anchor, Paper, Table } from '@mantine/core';
import { IconLinkOff } from '@tabler/icons-react';
import { Link } from 'react-router';
import { usePaged } from '../api/hooks';
import type { Use } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { Loaded } from '../components/Loaded';
import { LoadMore } from '../components/LoadMore';
import { labelOf } from '../options/spelling';
import { pathOf } from './draft';

function row({ kind, id, name, version }: Use) {
  return [
    <Anchor component={Link} to={kind === 'feed' ? `/feeds/${id}` : pathOf({ kind, id })} size="sm" fw={600}>
      {name}
    </Anchor>,
    labelOf(kind),
    version === null ? 'Always the latest' : `Version ${version}`,
  ];
}

export function UsesPanel({ path }: { path: string }) {
  const query = usePaged<Use>(`${path}/uses`);
  return (
    <Paper withBorder>
      <Loaded query={query}>
        {(uses) =>
          uses.length > 0 ? (
            <Table data={{ head: ['Name', 'Kind', 'Uses'], body: uses.map(row) }} />
          ) : (
            <EmptyState icon={IconLinkOff} title="Nothing uses it yet">
              Once it is published, a feed can follow its latest version or stay with one.
            </EmptyState>
          )
        }
      </Loaded>
      <LoadMore query={query} />
    </Paper>
  );
}
