import { Alert, Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { IconTrash } from '@tabler/icons-react';
import { api } from '../api/client';
import { useAction, useAll } from '../api/hooks';
import type { ApiToken } from '../api/types';
import { confirm } from '../components/confirm';
import { CopyField } from '../components/CopyField';
import { Form } from '../components/Form';
import { IconButton } from '../components/IconButton';
import { byId, ListTable } from '../components/ListTable';
import { Loaded } from '../components/Loaded';
import { RelativeTime } from '../components/RelativeTime';
import { Section } from '../components/Section';

const lifetimes = [7, 30, 90, 365].map((days) => ({ value: String(days), label: `${days} days` }));

export function TokensSection() {
  const tokens = useAll<ApiToken>('/tokens');
  const [name, setName] = useInputState('');
  const [days, setDays] = useInputState('90');
  const create = useAction(
    () => api.post<ApiToken & { token: string }>('/tokens', { name, days: Number(days) }),
    {
      onSuccess: () => setName(''),
    },
  );
  return (
    <Section
      title="API tokens"
      description="A program that sends one as “Authorization: Bearer” may do all that you may."
    >
      <Form onSubmit={create.mutate}>
        <Group align="flex-end" mb="xs">
          <TextInput label="Token name" required flex={1} value={name} onChange={setName} />
          <NativeSelect label="Expires after" data={lifetimes} value={days} onChange={setDays} />
          <Button type="submit" variant="default" loading={create.isPending}>
            Create token
          </Button>
        </Group>
      </Form>
      {create.data && (
        <Alert color="green" mt="md" title="Copy the token now. It is not shown again.">
          <CopyField value={create.data.token} />
        </Alert>
      )}
      <Loaded query={tokens}>
        {(items) => items.length > 0 && <TokenTable tokens={items} onRevoked={create.reset} />}
      </Loaded>
    </Section>
  );
}

function TokenTable({ tokens, onRevoked }: { tokens: ApiToken[]; onRevoked: () => void }) {
  const revoke = useAction((id: number) => api.delete(`/tokens/${id}`), { onSuccess: onRevoked });
  const ask = ({ id, name }: ApiToken) =>
    confirm({
      title: `Revoke ${name}?`,
      message: 'Programs that use this token are refused from now on.',
      action: 'Revoke',
      onConfirm: () => revoke.mutate(id),
    });
  return (
    <ListTable
      label="API tokens"
      rows={tokens}
      rowKey={byId}
      columns={[
        { title: 'Name', cell: ({ name }) => name },
        { title: 'Created', cell: ({ created_at }) => <RelativeTime time={created_at} /> },
        { title: 'Expires', cell: ({ expires_at }) => <RelativeTime time={expires_at} /> },
        {
          title: 'Actions',
          kind: 'actions',
          cell: (token) => (
            <IconButton icon={IconTrash} label={`Revoke ${token.name}`} onClick={() => ask(token)} />
          ),
        },
      ]}
    />
  );
}
