import { Box, Button, Flex, Group, Stepper } from '@mantine/core';
import { useRef, useState } from 'react';
import { useNavigate } from 'react-router';
import { builtInAgent } from '../agents/AgentSelect';
import { api } from '../api/client';
import { notifyError } from '../api/hooks';
import type { Feed } from '../api/types';
import { Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { PageHeader } from '../components/PageHeader';
import { unguarded } from '../components/UnsavedGuard';
import { useSearchParam } from '../components/useSearchParam';
import { EditorNotices } from '../editing/EditorNotices';
import { useRecordEditor } from '../editing/useRecordEditor';
import type { Planned } from '../schedules/TimingDialog';
import { useProject } from '../session/project';
import { useSession } from '../session/session';
import { type FeedDraft, inbox } from './form/draft';
import { inputSections, reviewSection, SectionCard } from './form/sections';
import { useFeedForm } from './form/useFeedForm';

const steps = [...inputSections, reviewSection];

function newDraft(ownerId: number, definitionId: number): FeedDraft {
  return {
    name: '',
    description: '',
    agent_id: builtInAgent,
    yaml: `source:\n  location: ${inbox}\ntarget: {}\n`,
    source_definition: definitionId ? { id: definitionId, version: null } : null,
    target_definition: null,
    steps: [],
    continuous: false,
    owner_id: ownerId,
    mail_owner: true,
    secrets: {},
  };
}

export function FeedWizard() {
  const { project } = useProject();
  const { user } = useSession();
  const navigate = useNavigate();
  const [definition] = useSearchParam('definition');
  const [stepId, setStepId] = useSearchParam('step', 'source');
  const [planned, setPlanned] = useState<Planned[]>([]);
  const editor = useRecordEditor<Feed, FeedDraft>({
    collection: '/feeds',
    saved: undefined,
    unedited: newDraft(user.id, Number(definition)),
    extra: { project_id: project.id },
    onSaved: async ({ id }) => {
      for (const { timing } of planned)
        await api.post(`/feeds/${id}/schedules`, { timing }).catch(notifyError);
      await navigate(`/feeds/${id}`, unguarded);
    },
  });
  const { draft, change } = editor;
  const query = useFeedForm({
    projectId: project.id,
    saved: undefined,
    draft,
    change,
    planned: { items: planned, set: setPlanned },
  });
  const step = steps.find(({ id }) => id === stepId) ?? reviewSection;
  const index = steps.indexOf(step);
  const card = useRef<HTMLDivElement>(null);
  const goTo = (place: number) => {
    setStepId(steps[place]?.id ?? null);
    // Tab then leads to the step's first input.
    card.current?.focus();
  };

  return (
    <>
      <PageHeader title="New feed" back={{ to: '/feeds', label: 'Feeds' }} />
      <Flex gap="xl" align="flex-start">
        <Stepper
          active={index}
          onStepClick={goTo}
          orientation="vertical"
          size="xs"
          flex="none"
          visibleFrom="sm"
          styles={{ step: { minHeight: 52 }, stepBody: { paddingTop: 11 } }}
        >
          {steps.map(({ id, title }, place) => (
            <Stepper.Step
              key={id}
              label={title}
              completedIcon={place + 1}
              aria-current={id === step.id && 'step'}
            />
          ))}
        </Stepper>
        <Box ref={card} tabIndex={-1} flex={1} miw={0} maw={820} style={{ outline: 'none' }}>
          <EditorNotices editor={editor} />
          <Form onSubmit={step === reviewSection ? editor.save : () => goTo(index + 1)}>
            <Loaded query={query}>{(form) => <SectionCard section={step} form={form} />}</Loaded>
            <Group justify="flex-end" gap="xs" mt="md">
              {index > 0 && (
                <Button variant="default" onClick={() => goTo(index - 1)}>
                  Back
                </Button>
              )}
              <Button type="submit" loading={editor.isSaving}>
                {step === reviewSection ? 'Create feed' : 'Next'}
              </Button>
            </Group>
          </Form>
        </Box>
      </Flex>
    </>
  );
}
