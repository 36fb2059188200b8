import { Autocomplete, Button, Group, Select, type SelectProps } from '@mantine/core';
import { IconUserMinus, IconUsers } from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction, useAll } from '../api/hooks';
import type { Member, Project, Role, User } from '../api/types';
import { confirm } from '../components/confirm';
import { EmptyState } from '../components/EmptyState';
import { Form } from '../components/Form';
import { IconButton } from '../components/IconButton';
import { ListTable, NameCell } from '../components/ListTable';
import { Loaded } from '../components/Loaded';
import { Section } from '../components/Section';
import { roles } from '../session/project';
import { useSession } from '../session/session';
import { roleNames } from './roleNames';

function RoleSelect({ onChoose, ...props }: { onChoose: (role: Role) => void } & SelectProps) {
  return (
    <Select
      w={150}
      data={roles.map((role) => ({ value: role, label: roleNames[role].label }))}
      onChange={(role) => onChoose(role as Role)}
      {...props}
    />
  );
}

function NewMember({ path, members }: { path: string; members: Member[] }) {
  const { admin } = useSession().user;
  const users = useAll<User>('/users', {}, { enabled: admin }).data ?? [];
  const [email, setEmail] = useState('');
  const [role, setRole] = useState<Role>('member');
  const add = useAction(() => api.post(path, { email, role }), { onSuccess: () => setEmail('') });
  const outsiders = users.filter(
    ({ id, disabled }) => !disabled && !members.some(({ user_id }) => user_id === id),
  );
  return (
    <Form onSubmit={add.mutate}>
      <Group align="flex-end" gap="xs" mb="md">
        <Autocomplete
          label="Email of a user"
          type="email"
          required
          withAsterisk={false}
          flex={1}
          data={outsiders.map((user) => user.email)}
          value={email}
          onChange={setEmail}
        />
        <RoleSelect label="Role" value={role} onChoose={setRole} />
        <Button type="submit" loading={add.isPending}>
          Add member
        </Button>
      </Group>
    </Form>
  );
}

export function Members({ project }: { project: Project }) {
  const path = `/projects/${project.id}/members`;
  const query = useAll<Member>(path);
  const isOwner = project.role === 'owner';
  const assign = useAction((request: { email: string; role: Role }) => api.post(path, request), {
    done: 'The role is changed',
  });
  const removal = useAction((userId: number) => api.delete(`${path}/${userId}`));
  const remove = ({ name, user_id }: Member) =>
    confirm({
      title: `Remove ${name}?`,
      message: `They will no longer see ${project.name}.`,
      action: 'Remove',
      onConfirm: () => removal.mutate(user_id),
    });

  return (
    <Section title="Members">
      {isOwner && <NewMember path={path} members={query.data ?? []} />}
      <Loaded query={query}>
        {(members) =>
          members.length === 0 ? (
            <EmptyState icon={IconUsers} title="No members yet">
              Only administrators see this project. Invite people on the page Users, and then add them here.
            </EmptyState>
          ) : (
            <ListTable
              label="Members"
              rows={members}
              rowKey={({ user_id }) => user_id}
              columns={[
                { title: 'Name', cell: ({ name, email }) => <NameCell name={name} detail={email} /> },
                {
                  title: 'Role',
                  width: 180,
                  cell: ({ name, email, role }) =>
                    isOwner ? (
                      <RoleSelect
                        aria-label={`Role of ${name}`}
                        value={role}
                        onChoose={(chosen) => assign.mutate({ email, role: chosen })}
                      />
                    ) : (
                      roleNames[role].label
                    ),
                },
                isOwner && {
                  title: 'Actions',
                  kind: 'actions',
                  width: 60,
                  cell: (member) => (
                    <IconButton
                      icon={IconUserMinus}
                      label={`Remove ${member.name}`}
                      onClick={() => remove(member)}
                    />
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Section>
  );
}
