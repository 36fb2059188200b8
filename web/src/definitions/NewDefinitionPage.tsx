import { Button, Group, Paper, Stack, TextInput } from '@mantine/core';
import { IconFileCode, IconFileImport, IconFileSpreadsheet, IconPencil } from '@tabler/icons-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Document } from '../api/types';
import { ChoiceCards } from '../components/ChoiceCards';
import { ErrorAlert } from '../components/ErrorAlert';
import { Form } from '../components/Form';
import { PageHeader } from '../components/PageHeader';
import { pathOf } from '../documents/draft';
import { useProject } from '../session/project';
import { blank, type Start, StartingPoint, type Way } from './StartingPoint';

const ways = {
  sample: {
    label: 'From a sample',
    description: 'Fields and types are worked out.',
    icon: IconFileSpreadsheet,
  },
  schema: { label: 'From a schema file', description: "Another tool's description.", icon: IconFileCode },
  hand: { label: 'By hand', description: 'Add the fields one by one.', icon: IconPencil },
  yaml: { label: 'Import YAML', description: 'A definition that you have.', icon: IconFileImport },
};

export function NewDefinitionPage() {
  const { project } = useProject();
  const navigate = useNavigate();
  const [way, setWay] = useState<Way>('sample');
  const [found, setFound] = useState<Start | null>(null);
  const [typedName, setTypedName] = useState<string | null>(null);
  const start = way === 'hand' ? blank : found;
  const name = typedName ?? start?.name ?? '';
  const create = useAction(
    () =>
      api.post<Document>('/definitions', {
        name,
        yaml: start?.yaml,
        sample: start?.sample,
        projects: [project.id],
      }),
    { inline: true, onSuccess: (created) => navigate(pathOf(created), { replace: true }) },
  );
  return (
    <>
      <PageHeader
        title="New definition"
        back={{ to: '/definitions', label: 'Definitions' }}
        description="It starts as a draft, which nothing uses until you publish it."
      />
      <Paper withBorder p="lg" maw={940}>
        <Stack gap="lg">
          <ChoiceCards
            label="Start"
            choices={ways}
            value={way}
            onChange={(chosen) => {
              setWay(chosen);
              setFound(null);
            }}
          />
          {way !== 'hand' && <StartingPoint key={way} way={way} start={found} onChange={setFound} />}
          <Form onSubmit={create.mutate}>
            <Group align="flex-end">
              <TextInput
                label="Name"
                required
                flex={1}
                value={name}
                onChange={(event) => setTypedName(event.currentTarget.value)}
              />
              <Button type="submit" disabled={!start} loading={create.isPending}>
                Create draft
              </Button>
            </Group>
            <ErrorAlert error={create.error} mt="sm" />
          </Form>
        </Stack>
      </Paper>
    </>
  );
}
