import { IconLinkOff } from '@tabler/icons-react';
import { usePaged } from '../api/hooks';
import type { Use } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { type Column, ListTable, NameCell } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { labelOf } from '../options/spelling';
import { pathOf } from './draft';

function linkOf({ kind, id }: Use): string {
  return kind === 'feed' ? `/feeds/${id}` : pathOf({ kind, id });
}

const columns: Column<Use>[] = [
  { title: 'Name', cell: (use) => <NameCell name={use.name} to={linkOf(use)} /> },
  { title: 'Kind', cell: ({ kind }) => labelOf(kind) },
  { title: 'Uses', cell: ({ version }) => (version === null ? 'Always the latest' : `Version ${version}`) },
];

export function UsesPanel({ path }: { path: string }) {
  return (
    <PagedList
      query={usePaged<Use>(`${path}/uses`)}
      empty={
        <EmptyState icon={IconLinkOff} title="Nothing uses it yet">
          Once it is published, a feed can follow its latest version or stay with one.
        </EmptyState>
      }
    >
      {(uses) => <ListTable label="Uses" rows={uses} rowKey={(_, index) => index} columns={columns} />}
    </PagedList>
  );
}
