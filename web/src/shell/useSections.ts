import { isAtLeast, useProjects } from '../session/project';
import { useSession } from '../session/session';
import { type NavigationSection, projectSections, workspaceSections } from './sections';

/** The sections that the user may open. */
export function useSections() {
  const { user } = useSession();
  const { current } = useProjects();
  const isOpen = ({ role }: NavigationSection) =>
    !role || (role === 'admin' ? user.admin : isAtLeast(current?.role, role));
  return { ofProject: projectSections.filter(isOpen), ofWorkspace: workspaceSections.filter(isOpen) };
}
