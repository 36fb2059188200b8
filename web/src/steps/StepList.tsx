import { Anchor, Button, Group } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconFilterCheck, IconPlus } from '@tabler/icons-react';
import { Link } from 'react-router';
import { useGet } from '../api/hooks';
import type { Document, DocumentSummary } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';
import { DocumentList } from '../documents/DocumentList';
import { useProject } from '../session/project';
import { stepKinds } from './kinds';
import { NewStepDialog } from './NewStepDialog';

function Kind({ kind }: DocumentSummary) {
  if (kind === 'definition') return null;
  const { label, icon: Icon } = stepKinds[kind];
  return (
    <Group gap={6} wrap="nowrap">
      <Icon size={16} color="var(--mantine-color-dimmed)" />
      {label}
    </Group>
  );
}

export function DefinitionLink({ id }: { id: number | null }) {
  const path = `/definitions/${id ?? 0}`;
  const { data } = useGet<Document>(path);
  return (
    data && (
      <Anchor component={Link} to={path} inherit fw={500}>
        {data.name}
      </Anchor>
    )
  );
}

/** The steps of one definition, or of the whole project. */
export function StepList({ definition }: { definition?: DocumentSummary }) {
  const { project, may } = useProject();
  const [q] = useSearchParam('q');
  const [creating, dialog] = useDisclosure();
  const isDraft = definition?.version === null;
  return (
    <>
      <Group justify="space-between" mb="md">
        <SearchInput label="Search steps" />
        {may('contributor') && (
          <Button leftSection={<IconPlus size={16} />} disabled={isDraft} onClick={dialog.open}>
            New step
          </Button>
        )}
      </Group>
      <DocumentList
        collection="steps"
        query={definition ? { definition: definition.id, q } : { project: project.id, q }}
        columns={[
          { title: 'Kind', cell: (step) => <Kind {...step} /> },
          !definition && { title: 'Definition', cell: (step) => <DefinitionLink id={step.definition_id} /> },
        ]}
        empty={
          <EmptyState
            icon={IconFilterCheck}
            title={isDraft ? 'Publish the definition first' : 'No steps yet'}
          >
            A step checks, filters or reshapes the rows of a published definition. Build it once, and use it
            in any feed.
          </EmptyState>
        }
      />
      {creating && <NewStepDialog definition={definition} onClose={dialog.close} />}
    </>
  );
}
