import { Checkbox, TextInput } from '@mantine/core';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { User } from '../api/types';
import { FormDialog } from '../components/FormDialog';

interface Props {
  /** Undefined invites a new one. */
  user: User | undefined;
  onLink: (invited: { name: string; link: string }) => void;
  onClose: () => void;
}

export function UserDialog({ user, onLink, onClose }: Props) {
  const [name, setName] = useState(user?.name ?? '');
  const [email, setEmail] = useState(user?.email ?? '');
  const [admin, setAdmin] = useState(user?.admin ?? false);
  const [disabled, setDisabled] = useState(user?.disabled ?? false);
  const send = async () => {
    if (user) await api.put(`/users/${user.id}`, { name, email, admin, disabled });
    else onLink(await api.post('/users', { name, email, admin }));
  };
  const save = useAction(send, { inline: true, onSuccess: onClose });
  return (
    <FormDialog
      title={user ? 'Edit user' : 'Invite a user'}
      submit={user ? 'Save' : 'Invite'}
      action={save}
      onClose={onClose}
    >
      <TextInput
        label="Name"
        required
        data-autofocus
        value={name}
        onChange={(event) => setName(event.currentTarget.value)}
      />
      <TextInput
        label="Email"
        type="email"
        required
        value={email}
        onChange={(event) => setEmail(event.currentTarget.value)}
      />
      <Checkbox
        label="Administrator"
        description="Owns every project, and manages users, agents and settings."
        checked={admin}
        onChange={(event) => setAdmin(event.currentTarget.checked)}
      />
      {user && (
        <Checkbox
          label="Disabled"
          description="Can neither sign in nor use API tokens."
          checked={disabled}
          onChange={(event) => setDisabled(event.currentTarget.checked)}
        />
      )}
    </FormDialog>
  );
}
