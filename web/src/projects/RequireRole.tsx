import { IconLock } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Outlet } from 'react-router';
import type { Role } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { PageHeader } from '../components/PageHeader';
import { useProject } from '../session/project';
import { roleNames } from './roleNames';

interface Props {
  least: Role;
  /** Left out, the current one. */
  projectId?: number;
  children?: ReactNode;
}

export function RequireRole({ least, projectId, children = <Outlet /> }: Props) {
  if (useProject().may(least, projectId)) return children;
  return (
    <>
      <PageHeader title="Not for your role" />
      <EmptyState icon={IconLock} title={`This page needs the role ${roleNames[least].label}`}>
        An owner of the project can give it to you.
      </EmptyState>
    </>
  );
}
