import { Badge, Button, Group, Stack, Text } from '@mantine/core';
import { IconLink, IconPencil, IconUserPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction, usePaged } from '../api/hooks';
import type { User } from '../api/types';
import { ActionMenu } from '../components/ActionMenu';
import { CopyField } from '../components/CopyField';
import { Dialog } from '../components/Dialog';
import { byId, ListTable, NameCell } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';
import { UserDialog } from './UserDialog';

function standing({ disabled, has_password }: User) {
  if (disabled) return <Badge color="gray">Disabled</Badge>;
  return has_password ? <Badge color="green">Active</Badge> : <Badge color="yellow">Invited</Badge>;
}

export function UsersPage() {
  const [q] = useSearchParam('q');
  const query = usePaged<User>('/users', { q });
  const [editing, setEditing] = useState<{ user?: User } | null>(null);
  const [invited, setInvited] = useState<{ name: string; link: string } | null>(null);
  const makeLink = useAction(({ id }: User) => api.post<{ link: string }>(`/users/${id}/link`), {
    onSuccess: ({ link }, { name }) => setInvited({ name, link }),
  });
  const actions = (user: User) => (
    <ActionMenu
      label={`Actions for ${user.name}`}
      actions={[
        { label: 'Edit', icon: IconPencil, onClick: () => setEditing({ user }) },
        !user.disabled && {
          label: user.has_password ? 'Link to reset the password' : 'New invitation link',
          icon: IconLink,
          onClick: () => makeLink.mutate(user),
        },
      ]}
    />
  );
  return (
    <>
      <PageHeader
        title="Users"
        description="Who can sign in. Their roles are given in each project."
        actions={
          <Button leftSection={<IconUserPlus size={16} />} onClick={() => setEditing({})}>
            Invite a user
          </Button>
        }
      />
      <Group mb="md">
        <SearchInput label="Search users" />
      </Group>
      <PagedList query={query} filtered>
        {(users) => (
          <ListTable
            label="Users"
            rows={users}
            rowKey={byId}
            columns={[
              { title: 'Name', cell: ({ name, email }) => <NameCell name={name} detail={email} /> },
              { title: 'Access', cell: ({ admin }) => (admin ? 'Administrator' : 'By project') },
              { title: 'Status', cell: standing },
              { title: 'Actions', kind: 'actions', cell: actions },
            ]}
          />
        )}
      </PagedList>
      {editing && <UserDialog user={editing.user} onLink={setInvited} onClose={() => setEditing(null)} />}
      {invited && (
        <Dialog onClose={() => setInvited(null)} title={`Link for ${invited.name}`} size="lg">
          <Stack>
            <Text size="sm">
              Pass this on privately: whoever opens it chooses the account's password. It works once, and is
              not shown again.
            </Text>
            <CopyField value={invited.link} />
            <Group justify="flex-end">
              <Button onClick={() => setInvited(null)}>Done</Button>
            </Group>
          </Stack>
        </Dialog>
      )}
    </>
  );
}
