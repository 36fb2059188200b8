import { Badge, Button } from '@mantine/core';
import { IconFolders, IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { usePaged } from '../api/hooks';
import type { Project } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { byId, ListTable, NameCell } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { useSession } from '../session/session';
import { ProjectDialog } from './ProjectDialog';
import { roleNames } from './roleNames';

export function ProjectsPage() {
  const { admin } = useSession().user;
  const query = usePaged<Project>('/projects');
  const [adding, setAdding] = useState(false);
  const create = admin && (
    <Button leftSection={<IconPlus size={16} />} onClick={() => setAdding(true)}>
      New project
    </Button>
  );
  return (
    <>
      <PageHeader
        title="Projects"
        description="A project holds feeds and jobs, and only its members see them."
        actions={create}
      />
      <PagedList
        query={query}
        empty={
          <EmptyState icon={IconFolders} title="You are in no project yet" action={create}>
            An administrator creates projects, and their owners add members.
          </EmptyState>
        }
      >
        {(projects) => (
          <ListTable
            label="Projects"
            rows={projects}
            rowKey={byId}
            columns={[
              {
                title: 'Name',
                cell: ({ id, name, description }) => (
                  <NameCell name={name} to={`/projects/${id}`} detail={description} />
                ),
              },
              {
                title: 'Your role',
                width: 180,
                cell: ({ role }) => (
                  <Badge color="gray">{admin ? 'Administrator' : roleNames[role].label}</Badge>
                ),
              },
            ]}
          />
        )}
      </PagedList>
      {adding && <ProjectDialog onClose={() => setAdding(false)} />}
    </>
  );
}
