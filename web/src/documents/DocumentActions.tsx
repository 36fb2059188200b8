import { ActionIcon, Button, Menu, Text } from '@mantine/core';
import { useDisclosure, useFileDialog, useHotkeys } from '@mantine/hooks';
import { IconArrowBackUp, IconDots, IconDownload, IconTrash, IconUpload } from '@tabler/icons-react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { notifyError, useAction } from '../api/hooks';
import { confirm } from '../components/confirm';
import { unguarded } from '../components/UnsavedGuard';
import { PublishDialog } from './PublishDialog';
import type { Editor } from './useEditor';
import { exportYaml, importYaml, yamlExtensions } from './yamlFile';

export function DocumentActions({ editor, listPath }: { editor: Editor; listPath: string }) {
  const { latest, draft, dirty, save } = editor;
  const navigate = useNavigate();
  const [publishing, publishDialog] = useDisclosure();
  const remove = useAction(() => api.delete(editor.path), {
    done: `${latest.name} is deleted.`,
    onSuccess: () => {
      editor.forget();
      return navigate(listPath, { ...unguarded, flushSync: true });
    },
  });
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
  const askToDelete = () =>
    confirm({
      title: `Delete ${latest.name}?`,
      message: 'Its draft and all its versions are deleted for good.',
      action: 'Delete',
      onConfirm: remove.mutate,
    });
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
      <Menu>
        <Menu.Target>
          <ActionIcon variant="default" size={36} aria-label="More actions">
            <IconDots size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<IconDownload size={16} />} onClick={download}>
            Export YAML
          </Menu.Item>
          <Menu.Item leftSection={<IconUpload size={16} />} onClick={importDialog.open}>
            Import YAML
          </Menu.Item>
          <Menu.Item leftSection={<IconArrowBackUp size={16} />} disabled={!dirty} onClick={askToDiscard}>
            Discard changes
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item color="red" leftSection={<IconTrash size={16} />} onClick={askToDelete}>
            Delete
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      {publishing && <PublishDialog editor={editor} onClose={publishDialog.close} />}
    </>
  );
}
