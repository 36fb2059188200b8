import { Button } from '@mantine/core';
import { IconFolders, IconLock } from '@tabler/icons-react';
import { Link, Outlet } from 'react-router';
import { EmptyState } from '../components/EmptyState';
import { PageHeader } from '../components/PageHeader';
import { useProjects } from './project';
import { useSession } from './session';

export function RequireProject() {
  const { user } = useSession();
  const { current } = useProjects();
  if (current) return <Outlet />;
  return (
    <>
      <PageHeader title="Welcome" />
      <EmptyState
        icon={IconFolders}
        title="You are in no project yet"
        action={
          user.admin && (
            <Button component={Link} to="/projects">
              Go to projects
            </Button>
          )
        }
      >
        {user.admin ? 'Create one to hold feeds and jobs.' : `Ask a project's owner to add ${user.email}.`}
      </EmptyState>
    </>
  );
}

export function RequireAdmin() {
  if (useSession().user.admin) return <Outlet />;
  return (
    <>
      <PageHeader title="Administration" />
      <EmptyState icon={IconLock} title="This page is for administrators" />
    </>
  );
}
