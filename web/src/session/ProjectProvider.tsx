import { useLocalStorage } from '@mantine/hooks';
import { type ReactNode, useEffect } from 'react';
import { useLocation, useNavigate, useSearchParams } from 'react-router';
import { useAll } from '../api/hooks';
import type { Project } from '../api/types';
import { Loaded } from '../components/Loaded';
import { projectSections } from '../shell/sections';
import { ProjectsContext } from './project';

/** The current project is the address's `?project=`, or else the last one. A list's address always names it. */
export function ProjectProvider({ children }: { children: ReactNode }) {
  const query = useAll<Project>('/projects');
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const [search, setSearch] = useSearchParams();
  const [last, setLast] = useLocalStorage({
    key: 'flatbed.project',
    defaultValue: 0,
    getInitialValueInEffect: false,
    sync: false,
  });
  const named = Number(search.get('project'));
  const withId = (id: number) => query.data?.find((project) => project.id === id);
  const current = withId(named) ?? withId(last) ?? query.data?.[0];
  const currentId = current?.id;
  const onList = projectSections.some(({ path }) => path === pathname);

  useEffect(() => {
    if (currentId !== undefined) setLast(currentId);
  }, [currentId, setLast]);

  useEffect(() => {
    if (currentId === undefined || !onList || named === currentId) return;
    setSearch({ ...Object.fromEntries(search), project: String(currentId) }, { replace: true });
  }, [currentId, named, onList, search, setSearch]);

  const choose = (id: number) => {
    const section = projectSections.findLast(({ path }) => pathname.startsWith(path));
    void navigate(`${section?.path ?? '/'}?project=${id}`);
  };
  return (
    <Loaded query={query}>
      {(projects) => <ProjectsContext value={{ projects, current, choose }}>{children}</ProjectsContext>}
    </Loaded>
  );
}
