import { Button, Select, Stack } from '@mantine/core';
import { useNavigate } from 'react-router';
import type { Job } from '../api/types';
import { Form } from '../components/Form';
import { PageHeader } from '../components/PageHeader';
import { Section } from '../components/Section';
import { unguarded } from '../components/UnsavedGuard';
import { Addressed } from '../editing/Addressed';
import { EditorNotices } from '../editing/EditorNotices';
import { NameInputs } from '../editing/NameInputs';
import { useRecordEditor } from '../editing/useRecordEditor';
import { RequireRole } from '../projects/RequireRole';
import { useProject } from '../session/project';
import { JobFeeds } from './JobFeeds';
import { mailWhen, onFailure } from './policies';

const choicesOf = (labels: Record<string, string>) =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

export function EditJobPage() {
  return (
    <Addressed<Job> collection="/jobs">
      {(saved) => (
        <RequireRole least="contributor" projectId={saved.project_id}>
          <JobEditor saved={saved} />
        </RequireRole>
      )}
    </Addressed>
  );
}

export function JobEditor({ saved }: { saved?: Job }) {
  const { project } = useProject();
  const navigate = useNavigate();
  const { name = '', description = '', feeds = [], on_failure = 'stop', mail = 'failure' } = saved ?? {};
  const editor = useRecordEditor({
    collection: '/jobs',
    saved,
    unedited: { name, description, feeds, on_failure, mail },
    extra: saved ? {} : { project_id: project.id },
    onSaved: ({ id }) => navigate(`/jobs/${id}`, unguarded),
  });
  const { draft, change } = editor;
  return (
    <Form onSubmit={editor.save}>
      <PageHeader
        title={saved ? 'Edit job' : 'New job'}
        back={saved ? { to: `/jobs/${saved.id}`, label: saved.name } : { to: '/jobs', label: 'Jobs' }}
        actions={
          <Button
            type="submit"
            loading={editor.isSaving}
            disabled={!editor.dirty || draft.feeds.length === 0}
          >
            Save
          </Button>
        }
      />
      <EditorNotices editor={editor} />
      <Stack>
        <Section title="Settings">
          <div className="form-grid">
            <NameInputs value={draft} onChange={change} />
            <Select
              label="When a feed fails"
              data={choicesOf(onFailure)}
              value={draft.on_failure}
              onChange={(chosen) => change({ on_failure: chosen as Job['on_failure'] })}
            />
            <Select
              label="Mail the job's owner"
              data={choicesOf(mailWhen)}
              value={draft.mail}
              onChange={(chosen) => change({ mail: chosen as Job['mail'] })}
            />
          </div>
        </Section>
        <Section
          title="Feeds"
          description="Each starts when the one above it has ended. One that is switched off is passed over."
        >
          <JobFeeds
            projectId={saved?.project_id ?? project.id}
            entries={draft.feeds}
            onChange={(entries) => change({ feeds: entries })}
          />
        </Section>
      </Stack>
    </Form>
  );
}
