import { Text, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { notifications } from '@mantine/notifications';
import { useAll } from '../api/hooks';
import type { Use } from '../api/types';
import { FormDialog } from '../components/FormDialog';
import { Diff } from './Diff';
import type { Editor } from './useEditor';
import { usePublished } from './usePublished';

export function PublishDialog({ editor, onClose }: { editor: Editor; onClose: () => void }) {
  const { latest, draft, path, publish } = editor;
  const [note, setNote] = useInputState('');
  const number = (latest.version ?? 0) + 1;
  const published = usePublished(latest);
  const uses = useAll<Use>(`${path}/uses`).data ?? [];
  const followers = uses.filter(({ kind, version }) => kind === 'feed' && version === null);
  const close = () => {
    publish.reset();
    onClose();
  };
  const submit = () =>
    publish.mutate(note, {
      onSuccess: (result) => {
        if (result) notifications.show({ color: 'green', message: `Version ${number} is published.` });
        close();
      },
    });
  return (
    <FormDialog
      title={`Publish ${draft.name}`}
      submit={`Publish version ${number}`}
      size="lg"
      action={{ ...publish, mutate: submit }}
      onClose={close}
    >
      <Text size="sm">
        A published version can be picked elsewhere, and never changes.
        {followers.length > 0 &&
          ` These feeds use it from their next run: ${followers.map(({ name }) => name).join(', ')}.`}
      </Text>
      {published.data && <Diff before={published.data.yaml} after={draft.yaml} />}
      <TextInput
        label="Note"
        placeholder="What has changed, and why"
        data-autofocus
        value={note}
        onChange={setNote}
      />
    </FormDialog>
  );
}
