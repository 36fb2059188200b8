import { Badge, Button, Grid, Stack, TextInput } from '@mantine/core';
import { IconTrash } from '@tabler/icons-react';
import { useNavigate } from 'react-router';
import { useOptions } from '../api/hooks';
import type { Connection, Option } from '../api/types';
import { ActionMenu } from '../components/ActionMenu';
import { ChoiceCards } from '../components/ChoiceCards';
import { Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { PageHeader } from '../components/PageHeader';
import { Section } from '../components/Section';
import { SharingInput } from '../components/SharingInput';
import { unguarded } from '../components/UnsavedGuard';
import { useDeletion } from '../components/useDeletion';
import { Addressed } from '../editing/Addressed';
import { EditorNotices } from '../editing/EditorNotices';
import { useRecordEditor } from '../editing/useRecordEditor';
import { useProject } from '../session/project';
import { asText } from '../yaml/document';
import { ConnectionKeys } from './ConnectionKeys';
import { ConnectionTest } from './ConnectionTest';
import { appliesTo, connectionType } from './connectionTypes';
import { draftOf } from './draft';

export function ConnectionPage() {
  return (
    <Addressed<Connection> collection="/connections">
      {(saved) => <ConnectionEditor saved={saved} />}
    </Addressed>
  );
}

export function ConnectionEditor({ saved }: { saved?: Connection }) {
  const { project, may } = useProject();
  const navigate = useNavigate();
  const options = useOptions();
  const remove = useDeletion('/connections');
  const editor = useRecordEditor({
    collection: '/connections',
    saved,
    unedited: draftOf(saved, project.id),
    onSaved: () => navigate('/connections', unguarded),
  });
  const { draft, change } = editor;
  const type = asText(draft.keys.type);
  const canEdit = saved?.can_edit ?? may('contributor');
  // A link may lead here from a project that the connection is not open to.
  const projectId =
    !saved || saved.all_projects || saved.projects.includes(project.id)
      ? project.id
      : saved.projects.find((id) => may('contributor', id));

  const chooseType = (chosen: string, declared: Option[]) => {
    const applying = new Set(declared.filter((option) => appliesTo(chosen, option)).map(({ key }) => key));
    const keys = Object.fromEntries(Object.entries(draft.keys).filter(([key]) => applying.has(key)));
    change({ keys: { ...keys, type: chosen }, secrets: {} });
  };

  return (
    <Form onSubmit={editor.save}>
      <PageHeader
        title={saved?.name ?? 'New connection'}
        back={{ to: '/connections', label: 'Connections' }}
        badge={saved && <Badge color="gray">{connectionType(saved.type).label}</Badge>}
        description={!canEdit && 'You may look at this connection, but not change it.'}
        actions={
          canEdit && (
            <>
              <Button type="submit" loading={editor.isSaving} disabled={!type || !editor.dirty}>
                Save
              </Button>
              <ActionMenu
                large
                label="More actions"
                actions={[
                  saved !== undefined && {
                    label: 'Delete',
                    icon: IconTrash,
                    danger: true,
                    onClick: () =>
                      remove(`/connections/${saved.id}`, saved.name, 'Its stored secrets are deleted too.'),
                  },
                ]}
              />
            </>
          )
        }
      />
      <EditorNotices editor={editor} />
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Loaded query={options}>
            {({ connection: declared }) => (
              <fieldset className="plain" disabled={!canEdit}>
                <Section title="Settings">
                  <Stack>
                    <TextInput
                      label="Name"
                      required
                      pattern="[A-Za-z0-9_\-]+"
                      description="Letters, digits, _ and -. Feeds refer to it by this name, as in lake:incoming/."
                      value={draft.name}
                      onChange={(event) => change({ name: event.currentTarget.value })}
                    />
                    {!saved && (
                      <ChoiceCards
                        label="Type"
                        columns={3}
                        choices={Object.fromEntries(
                          declared
                            .find(({ key }) => key === 'type')
                            ?.choices.map((each) => [each, connectionType(each)]) ?? [],
                        )}
                        value={type || null}
                        onChange={(chosen) => chooseType(chosen, declared)}
                      />
                    )}
                    {type && (
                      <ConnectionKeys
                        options={declared}
                        draft={draft}
                        storedSecrets={saved?.secrets ?? []}
                        onChange={change}
                      />
                    )}
                  </Stack>
                </Section>
              </fieldset>
            )}
          </Loaded>
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Stack>
            {projectId !== undefined && may('contributor', projectId) && (
              <ConnectionTest projectId={projectId} saved={saved} draft={draft} />
            )}
            <Section title="Projects">
              <SharingInput value={draft} onChange={change} />
            </Section>
          </Stack>
        </Grid.Col>
      </Grid>
    </Form>
  );
}
