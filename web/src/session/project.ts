import { createContext, use } from 'react';
import type { Project, Role } from '../api/types';

/** In rising order. */
export const roles: Role[] = ['member', 'manager', 'contributor', 'owner'];

export function isAtLeast(role: Role | undefined, least: Role): boolean {
  return role !== undefined && roles.indexOf(role) >= roles.indexOf(least);
}

export interface Projects {
  /** Those that the user can see. */
  projects: Project[];
  current: Project | undefined;
  choose: (id: number) => void;
}

export const ProjectsContext = createContext<Projects | null>(null);

export function useProjects(): Projects {
  const projects = use(ProjectsContext);
  if (!projects) throw new Error('useProjects needs a ProjectProvider above it');
  return projects;
}

/** The current project. `may` asks about it, or about the project whose id is given. */
export function useProject() {
  const { projects, current } = useProjects();
  if (!current) throw new Error('useProject needs a RequireProject above it');
  const may = (least: Role, projectId = current.id) =>
    isAtLeast(projects.find(({ id }) => id === projectId)?.role, least);
  return { project: current, may };
}
