import { TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction, useAll } from '../api/hooks';
import type { Document, DocumentSummary, StepKind } from '../api/types';
import { ChoiceCards } from '../components/ChoiceCards';
import { FormDialog } from '../components/FormDialog';
import { IdSelect } from '../components/IdSelect';
import { pathOf } from '../documents/draft';
import { useProject } from '../session/project';
import { stepKinds } from './kinds';

export function NewStepDialog({
  definition,
  onClose,
}: {
  definition?: DocumentSummary;
  onClose: () => void;
}) {
  const navigate = useNavigate();
  const { project } = useProject();
  const published = useAll<DocumentSummary>(
    '/definitions',
    { project: project.id, published: true },
    { enabled: !definition },
  );
  const [kind, setKind] = useState<StepKind>('validation');
  const [chosen, setChosen] = useState(definition?.id ?? null);
  const [name, setName] = useInputState('');
  const create = useAction(
    () =>
      api.post<Document>('/steps', {
        kind,
        name,
        definition_id: chosen,
        yaml: stepKinds[kind].blank,
      }),
    { inline: true, onSuccess: (created) => navigate(pathOf(created)) },
  );
  return (
    <FormDialog title="New step" submit="Create draft" size="xl" action={create} onClose={onClose}>
      <ChoiceCards label="Kind" choices={stepKinds} value={kind} onChange={setKind} />
      {!definition && (
        <IdSelect
          label="Definition"
          description="Only a published definition can have steps."
          required
          searchable
          limit={100}
          items={published.data}
          value={chosen}
          onChange={setChosen}
        />
      )}
      <TextInput label="Name" required value={name} onChange={setName} />
    </FormDialog>
  );
}
