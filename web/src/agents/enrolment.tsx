import { Alert, Button, Group, Loader, Stack, Text, TextInput } from '@mantine/core';
import { IconCircleCheck } from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import { CopyField } from '../components/CopyField';
import { Dialog } from '../components/Dialog';
import { FormDialog } from '../components/FormDialog';

export interface Enrolment {
  id: number;
  name: string;
  token: string;
}

export function NewAgentDialog({
  onEnrol,
  onClose,
}: {
  onEnrol: (enrolment: Enrolment) => void;
  onClose: () => void;
}) {
  const [name, setName] = useState('');
  const create = useAction(() => api.post<Enrolment>('/agents', { name }), {
    inline: true,
    onSuccess: (enrolment) => {
      onClose();
      onEnrol(enrolment);
    },
  });
  return (
    <FormDialog title="New agent" submit="Create" action={create} onClose={onClose}>
      <TextInput
        label="Name"
        description="Such as the site or the network that it is in."
        required
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
    </FormDialog>
  );
}

interface Props {
  enrolment: Enrolment;
  online: boolean;
  onClose: () => void;
}

export function EnrolmentDialog({ enrolment: { name, token }, online, onClose }: Props) {
  return (
    <Dialog onClose={onClose} title={`Enrol ${name}`} size="lg">
      <Stack>
        <Text size="sm">Run this on the agent's machine. The token works once, and is not shown again.</Text>
        <CopyField
          value={`FLATBED_ENROLMENT_TOKEN=${token} flatbed agent --server ${window.location.origin}`}
        />
        {online ? (
          <Alert color="green" icon={<IconCircleCheck size={18} />} title="The agent is connected">
            It can touch nothing until you allow it folders, hosts or commands.
          </Alert>
        ) : (
          <Group gap="xs" fz="sm" c="dimmed" role="status">
            <Loader size="xs" /> Waiting for the agent to connect
          </Group>
        )}
        <Group justify="flex-end">
          <Button onClick={onClose}>Done</Button>
        </Group>
      </Stack>
    </Dialog>
  );
}
