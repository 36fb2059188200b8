import { Anchor, Paper, Table, Text } from '@mantine/core';
import { IconSearchOff } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Query } from '../api/client';
import { usePaged } from '../api/hooks';
import type { DocumentSummary } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { Loaded } from '../components/Loaded';
import { LoadMore } from '../components/LoadMore';
import { RelativeTime } from '../components/RelativeTime';
import { pathOf } from './draft';
import { StatusBadge } from './StatusBadge';

interface Props {
  collection: '/definitions' | '/steps';
  query: Query;
  /** By heading, those between the name and the status. */
  columns: Record<string, (document: DocumentSummary) => ReactNode>;
  empty: ReactNode;
}

export function DocumentList({ collection, query, columns, empty }: Props) {
  const list = usePaged<DocumentSummary>(collection, query);
  const head = ['Name', ...Object.keys(columns), 'Status', 'Changed'];
  const row = (document: DocumentSummary) => [
    <>
      <Anchor component={Link} to={pathOf(document)} size="sm" fw={600} className="message">
        {document.name}
      </Anchor>
      <Text size="xs" c="dimmed" lineClamp={1}>
        {document.description}
      </Text>
    </>,
    ...Object.values(columns).map((cell) => cell(document)),
    <StatusBadge document={document} />,
    <>
      <RelativeTime time={document.updated_at} />
      <Text size="xs" c="dimmed">
        {document.updated_by}
      </Text>
    </>,
  ];
  const nothing = query.q ? <EmptyState icon={IconSearchOff} title="Nothing has that name" /> : empty;
  return (
    <>
      <Paper withBorder style={{ overflowX: 'auto' }}>
        <Loaded query={list}>
          {(documents) =>
            documents.length > 0 ? (
              <Table highlightOnHover data={{ head, body: documents.map(row) }} />
            ) : (
              nothing
            )
          }
        </Loaded>
      </Paper>
      <LoadMore query={list} />
    </>
  );
}
