import { Checkbox, Group, Stack, Title } from '@mantine/core';
import { IconFilterCheck } from '@tabler/icons-react';
import { useAll } from '../../api/hooks';
import type { DocumentSummary } from '../../api/types';
import { EmptyState } from '../../components/EmptyState';
import { Loaded } from '../../components/Loaded';
import { VersionSelect } from './DefinitionPicker';
import type { FeedForm } from './draft';

const headings = {
  validation: 'Validations',
  filter: 'Filters',
  transformation: 'Transformation (at most one)',
};

function StepChoices({ form: { draft, change }, steps }: { form: FeedForm; steps: DocumentSummary[] }) {
  const toggle = ({ id, kind }: DocumentSummary, on: boolean) => {
    const rivals =
      kind === 'transformation' ? steps.filter((step) => step.kind === kind).map((step) => step.id) : [id];
    const others = draft.steps.filter((step) => !rivals.includes(step.id));
    change({ steps: on ? [...others, { id, version: null }] : others });
  };
  const choice = (step: DocumentSummary) => {
    const reference = draft.steps.find(({ id }) => id === step.id);
    return (
      <Group key={step.id} justify="space-between" wrap="nowrap" mih={30}>
        <Checkbox
          label={step.name}
          description={step.description}
          checked={reference !== undefined}
          onChange={(event) => toggle(step, event.currentTarget.checked)}
        />
        {reference && (
          <VersionSelect
            aria-label={`Version of ${step.name}`}
            size="xs"
            latest={step.version ?? 0}
            reference={reference}
            onChange={(next) =>
              change({ steps: draft.steps.map((each) => (each === reference ? next : each)) })
            }
          />
        )}
      </Group>
    );
  };
  return Object.entries(headings).map(([kind, heading]) => {
    const ofKind = steps.filter((step) => step.kind === kind);
    return (
      ofKind.length > 0 && (
        <Stack key={kind} gap={6}>
          <Title order={3}>{heading}</Title>
          {ofKind.map(choice)}
        </Stack>
      )
    );
  });
}

export function StepsSection({ form }: { form: FeedForm }) {
  const definition = form.draft.source_definition?.id;
  const query = useAll<DocumentSummary>(
    '/steps',
    { project: form.projectId, definition, published: true },
    { enabled: definition !== undefined },
  );
  const none = (
    <EmptyState icon={IconFilterCheck} title="No steps to choose">
      {definition === undefined
        ? 'Steps belong to a definition, and this feed has none.'
        : 'This definition has no published validation, filter or transformation.'}{' '}
      Without steps, the rows load as they are.
    </EmptyState>
  );
  if (definition === undefined) return none;
  return (
    <Loaded query={query}>
      {(steps) => (steps.length > 0 ? <StepChoices form={form} steps={steps} /> : none)}
    </Loaded>
  );
}
