import { Alert, Button, Group, Tabs } from '@mantine/core';
import {
  IconCode,
  IconForms,
  IconInfoCircle,
  IconLink,
  IconUsers,
  IconVersions,
  type Icon,
} from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { ErrorAlert } from '../components/ErrorAlert';
import { PageHeader } from '../components/PageHeader';
import { UnsavedGuard } from '../components/UnsavedGuard';
import { useSearchParam } from '../components/useSearchParam';
import { type Mapping, readYaml } from '../yaml/document';
import { YamlEditor } from '../yaml/YamlEditor';
import { DocumentActions } from './DocumentActions';
import classes from './DocumentFrame.module.css';
import { MergeDialog } from './MergeDialog';
import { StatusBadge } from './StatusBadge';
import type { Editor } from './useEditor';
import { UsesPanel } from './UsesPanel';
import { VersionsPanel } from './VersionsPanel';

interface Tab {
  value: string;
  label: string;
  icon: Icon;
  content: ReactNode;
}

interface Props {
  editor: Editor;
  back: { to: string; label: string };
  description?: ReactNode;
  /** Shown while the YAML can be read. */
  form: (keys: Mapping) => ReactNode;
  /** Above both the form and the preview. */
  wide?: (keys: Mapping) => ReactNode;
  preview: ReactNode;
  extraTabs?: Tab[];
}

/** The page of a definition or a step: form and YAML beside a preview, its versions and its uses. */
export function DocumentFrame({ editor, back, description, form, wide, preview, extraTabs = [] }: Props) {
  const { latest, draft, dirty } = editor;
  const [tab, setTab] = useSearchParam('tab', 'form');
  const { keys, error } = readYaml(draft.yaml);

  const beside = (content: ReactNode, above?: ReactNode) => (
    <div className={classes.columns}>
      {above && <div className={classes.wide}>{above}</div>}
      <div>{content}</div>
      <div className={classes.preview}>{preview}</div>
    </div>
  );
  const formView = error ? (
    <ErrorAlert title="The form is back once the YAML is mended" error={error} />
  ) : (
    <fieldset className="plain" disabled={!latest.can_edit}>
      {form(keys)}
    </fieldset>
  );
  const yamlView = (
    <YamlEditor
      label="YAML"
      value={draft.yaml}
      onChange={latest.can_edit ? (yaml) => editor.change({ yaml }) : undefined}
    />
  );
  const tabs: Tab[] = [
    { value: 'form', label: 'Form', icon: IconForms, content: beside(formView, !error && wide?.(keys)) },
    { value: 'yaml', label: 'YAML', icon: IconCode, content: beside(yamlView) },
    ...extraTabs,
    {
      value: 'versions',
      label: 'Versions',
      icon: IconVersions,
      content: <VersionsPanel editor={editor} onRestored={() => setTab('form')} />,
    },
    { value: 'uses', label: 'Used by', icon: IconLink, content: <UsesPanel path={editor.path} /> },
  ];
  const shown = tabs.find(({ value }) => value === tab) ?? tabs[0];

  return (
    <>
      <div className={classes.header}>
        <PageHeader
          title={draft.name || latest.name}
          back={back}
          description={description}
          badge={<StatusBadge document={latest} />}
          actions={<DocumentActions editor={editor} listPath={back.to} />}
        />
      </div>
      <Notices editor={editor} />
      <Tabs value={shown?.value} onChange={setTab}>
        <Tabs.List mb="md">
          {tabs.map(({ value, label, icon: Picture }) => (
            <Tabs.Tab key={value} value={value} leftSection={<Picture size={16} />}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {/* One panel for all tabs, so that the preview stays between the form and the YAML. */}
        {shown && <Tabs.Panel value={shown.value}>{shown.content}</Tabs.Panel>}
      </Tabs>
      <UnsavedGuard dirty={dirty} onDiscard={editor.forget} />
      {editor.merging && <MergeDialog key={latest.revision} editor={editor} />}
    </>
  );
}

function Notices({ editor }: { editor: Editor }) {
  const { latest, dirty, outdated, restored } = editor;
  if (outdated && dirty) {
    return (
      <Alert color="yellow" icon={<IconUsers size={18} />} mb="md" py="xs">
        <Group justify="space-between">
          {latest.updated_by} has saved changes since you began yours.
          <Button size="compact-sm" variant="default" onClick={() => editor.setMerging(true)}>
            Review both
          </Button>
        </Group>
      </Alert>
    );
  }
  if (restored) {
    return (
      <Alert icon={<IconInfoCircle size={18} />} mb="md" py="xs">
        Your unsaved changes from last time are back.
      </Alert>
    );
  }
  return (
    !dirty && (
      <ErrorAlert title="This draft cannot be published yet" color="yellow" error={latest.problem} mb="md" />
    )
  );
}
