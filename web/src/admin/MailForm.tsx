import { Alert, Button, Group, Stack, TextInput } from '@mantine/core';
import { IconCircleCheck, IconSend } from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { queryClient, useAction } from '../api/hooks';
import type { MailSettings } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { Form } from '../components/Form';
import { SecretInput } from '../components/SecretInput';
import { UnsavedGuard } from '../components/UnsavedGuard';
import { useSession } from '../session/session';

export const mailPath = '/settings/mail';

export function MailForm({ saved: { has_password, ...saved } }: { saved: MailSettings }) {
  const { email } = useSession().user;
  const [edits, setEdits] = useState<Partial<typeof saved> & { password?: string }>({});
  const draft = { ...saved, ...edits };
  const dirty = JSON.stringify(draft) !== JSON.stringify(saved);
  const test = useAction(() => api.post(`${mailPath}/test`), { inline: true });
  const save = useAction(() => api.put(mailPath, draft), {
    inline: true,
    done: 'Saved',
    onSuccess: async () => {
      await queryClient.refetchQueries({ queryKey: [mailPath] });
      setEdits({});
      test.reset();
    },
  });
  const bound = (key: keyof typeof saved) => ({
    value: draft[key],
    onChange: (event: { currentTarget: { value: string } }) =>
      setEdits({ ...edits, [key]: event.currentTarget.value }),
  });
  return (
    <Form onSubmit={save.mutate}>
      <UnsavedGuard dirty={dirty} />
      <Stack>
        <div className="form-grid">
          <TextInput
            label="Server"
            required
            placeholder="smtps://mail.example.com"
            description="smtps:// for TLS from the start, or smtp:// for STARTTLS. A port may follow."
            {...bound('url')}
          />
          <TextInput
            label="Sender"
            required
            placeholder="flatbed@example.com"
            description="The address that alerts come from."
            {...bound('from')}
          />
          <TextInput
            label="User"
            autoComplete="off"
            description="If the server asks for a login."
            {...bound('user')}
          />
          <SecretInput
            label="Password"
            stored={has_password}
            value={draft.password}
            onChange={(password) => setEdits({ ...edits, password })}
          />
        </div>
        <ErrorAlert error={save.error ?? test.error} />
        {test.isSuccess && (
          <Alert color="green" icon={<IconCircleCheck size={18} />}>
            The server took a mail for {email}.
          </Alert>
        )}
        <Group gap="xs">
          <Button type="submit" loading={save.isPending} disabled={!dirty}>
            Save
          </Button>
          <Button
            variant="default"
            leftSection={<IconSend size={16} />}
            loading={test.isPending}
            disabled={dirty || !saved.url}
            onClick={() => test.mutate()}
          >
            Send me a test mail
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}
