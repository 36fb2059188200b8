import { Button, Group, Modal, Select, Stack, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction, useAll } from '../api/hooks';
import type { Document, DocumentSummary, StepKind } from '../api/types';
import { ChoiceCards } from '../components/ChoiceCards';
import { ErrorAlert } from '../components/ErrorAlert';
import { Form } from '../components/Form';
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
  const [chosen, setChosen] = useState<string | null>(null);
  const [name, setName] = useInputState('');
  const create = useAction(
    () =>
      api.post<Document>('/steps', {
        kind,
        name,
        definition_id: definition?.id ?? Number(chosen),
        yaml: stepKinds[kind].blank,
      }),
    { inline: true, onSuccess: (created) => navigate(pathOf(created)) },
  );
  return (
    <Modal opened onClose={onClose} title="New step" size={720}>
      <Form onSubmit={create.mutate}>
        <Stack>
          <ChoiceCards label="Kind" choices={stepKinds} value={kind} onChange={setKind} />
          {!definition && (
            <Select
              label="Definition"
              description="Only a published definition can have steps."
              required
              searchable
              limit={100}
              nothingFoundMessage="No published definition"
              data={published.data?.map(({ id, name }) => ({ value: String(id), label: name }))}
              value={chosen}
              onChange={setChosen}
            />
          )}
          <TextInput label="Name" required value={name} onChange={setName} />
          <ErrorAlert error={create.error} />
          <Group justify="flex-end">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={create.isPending}>
              Create draft
            </Button>
          </Group>
        </Stack>
      </Form>
    </Modal>
  );
}
