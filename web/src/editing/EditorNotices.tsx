import { Alert, Button, Group } from '@mantine/core';
import { IconUsers } from '@tabler/icons-react';
import { ErrorAlert } from '../components/ErrorAlert';
import { UnsavedGuard } from '../components/UnsavedGuard';
import type { Editor } from './useRecordEditor';

/** Why a save failed, and the guard against leaving. */
export function EditorNotices({ editor }: { editor: Omit<Editor<object>, 'draft' | 'change'> }) {
  return (
    <>
      <UnsavedGuard dirty={editor.dirty} />
      {editor.overtaken ? (
        <Alert
          color="yellow"
          icon={<IconUsers size={18} />}
          title="Someone else has saved this meanwhile"
          mb="md"
        >
          Your edits are still here, and are not saved.
          <Group gap="xs" mt="xs">
            <Button size="xs" variant="default" onClick={editor.discard}>
              Discard mine and show theirs
            </Button>
            <Button size="xs" variant="default" onClick={editor.overwrite}>
              Save mine over theirs
            </Button>
          </Group>
        </Alert>
      ) : (
        <ErrorAlert error={editor.error} title="Not saved" mb="md" />
      )}
    </>
  );
}
