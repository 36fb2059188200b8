import { Button, Text } from '@mantine/core';
import { useDisclosure, useFileDialog, useHotkeys } from '@mantine/hooks';
import { IconArrowBackUp, IconDownload, IconTrash, IconUpload } from '@tabler/icons-react';
import { notifyError } from '../api/hooks';
import { ActionMenu } from '../components/ActionMenu';
import { confirm } from '../components/confirm';
import { useDeletion } from '../components/useDeletion';
import { PublishDialog } from './PublishDialog';
import type { Editor } from './useEditor';
import { exportYaml, importYaml, yamlExtensions } from './yamlFile';

export function DocumentActions({ editor, listPath }: { editor: Editor; listPath: string }) {
  const { latest, draft, dirty, save } = editor;
  const [publishing, publishDialog] = useDisclosure();
  const remove = useDeletion(listPath);
  const importDialog = useFileDialog({
    accept: yamlExtensions,
    multiple: false,
    resetOnOpen: true,
    onChange: (files) => {
      if (files?.[0]) importYaml(files[0]).then(({ yaml }) => editor.change({ yaml }), notifyError);
    },
  });
  const saveEdits = () => {
    if (dirty && !save.isPending) save.mutate();
  };
  useHotkeys([['mod+S', saveEdits]], [], true);

  const download = () => exportYaml(latest.kind, draft);
  const askToDiscard = () =>
    confirm({
      title: 'Discard your changes?',
      message: 'The draft goes back to how it was last saved.',
      action: 'Discard changes',
      onConfirm: editor.discard,
    });

  if (!latest.can_edit) {
    return (
      <Button variant="default" leftSection={<IconDownload size={16} />} onClick={download}>
        Export YAML
      </Button>
    );
  }
  return (
    <>
      <Text size="sm" c="dimmed" role="status" mr={4}>
        {dirty ? 'Unsaved changes' : 'Saved'}
      </Text>
      <Button variant="default" disabled={!dirty} loading={save.isPending} onClick={saveEdits}>
        Save draft
      </Button>
      <Button
        disabled={
          save.isPending || (latest.version !== null && !latest.has_changes && draft.yaml === latest.yaml)
        }
        onClick={publishDialog.open}
      >
        Publish
      </Button>
      <ActionMenu
        large
        label="More actions"
        actions={[
          { label: 'Export YAML', icon: IconDownload, onClick: download },
          { label: 'Import YAML', icon: IconUpload, onClick: importDialog.open },
          dirty && { label: 'Discard changes', icon: IconArrowBackUp, onClick: askToDiscard },
          {
            label: 'Delete',
            icon: IconTrash,
            danger: true,
            onClick: () =>
              remove(editor.path, latest.name, 'Its draft and all its versions are deleted for good.'),
          },
        ]}
      />
      {publishing && <PublishDialog editor={editor} onClose={publishDialog.close} />}
    </>
  );
}
