import { Badge, Group } from '@mantine/core';
import type { DocumentSummary } from '../api/types';

export function StatusBadge({ document: { version, has_changes, can_edit } }: { document: DocumentSummary }) {
  if (version === null) return <Badge color="gray">Draft</Badge>;
  return (
    <Group gap={6}>
      <Badge color="green">Published v{version}</Badge>
      {has_changes && can_edit && <Badge color="yellow">Unpublished changes</Badge>}
    </Group>
  );
}
