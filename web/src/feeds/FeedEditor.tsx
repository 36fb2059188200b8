import { Button, Tabs } from '@mantine/core';
import { useNavigate } from 'react-router';
import type { Feed } from '../api/types';
import { Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { PageHeader } from '../components/PageHeader';
import { unguarded } from '../components/UnsavedGuard';
import { useSearchParam } from '../components/useSearchParam';
import { Addressed } from '../editing/Addressed';
import { EditorNotices } from '../editing/EditorNotices';
import { useRecordEditor } from '../editing/useRecordEditor';
import { RequireRole } from '../projects/RequireRole';
import { draftOf } from './form/draft';
import { inputSections, SectionCard, yamlSection } from './form/sections';
import { useFeedForm } from './form/useFeedForm';

const sections = [...inputSections, yamlSection];

export function EditFeedPage() {
  return (
    <Addressed<Feed> collection="/feeds">
      {(saved) => (
        <RequireRole least="contributor" projectId={saved.project_id}>
          <FeedEditor saved={saved} />
        </RequireRole>
      )}
    </Addressed>
  );
}

function FeedEditor({ saved }: { saved: Feed }) {
  const navigate = useNavigate();
  const [tab, setTab] = useSearchParam('tab', 'source');
  const path = `/feeds/${saved.id}`;
  const editor = useRecordEditor({
    collection: '/feeds',
    saved,
    unedited: draftOf(saved),
    extra: { paused: saved.paused },
    onSaved: () => navigate(path, unguarded),
  });
  const query = useFeedForm({
    projectId: saved.project_id,
    saved,
    draft: editor.draft,
    change: editor.change,
  });
  const section = sections.find(({ id }) => id === tab) ?? yamlSection;
  return (
    <Form onSubmit={editor.save}>
      <PageHeader
        title="Edit feed"
        back={{ to: path, label: saved.name }}
        actions={
          <Button type="submit" loading={editor.isSaving} disabled={!editor.dirty}>
            Save
          </Button>
        }
      />
      <EditorNotices editor={editor} />
      <Tabs value={section.id} onChange={setTab}>
        <Tabs.List mb="md">
          {sections.map(({ id, title }) => (
            <Tabs.Tab key={id} value={id}>
              {title}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={section.id} maw={820}>
          <Loaded query={query}>{(form) => <SectionCard section={section} form={form} />}</Loaded>
        </Tabs.Panel>
      </Tabs>
    </Form>
  );
}
