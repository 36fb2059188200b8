import { type ComponentType, useEffect, useEffectEvent } from 'react';
import { useParams } from 'react-router';
import { useGet } from '../api/hooks';
import type { Document } from '../api/types';
import { Loaded } from '../components/Loaded';
import { useSearchParam } from '../components/useSearchParam';
import { useProjects } from '../session/project';

interface Props {
  collection: '/definitions' | '/steps';
  editor: ComponentType<{ stored: Document }>;
}

/** A link may lead to a document of another project, whose connections and role then count. */
function useProjectOf(document: Document | undefined) {
  const { projects, current } = useProjects();
  const [, setProject] = useSearchParam('project');
  const enter = useEffectEvent((id: number) => setProject(String(id)));
  const homes = document?.projects.filter((id) => projects.some((project) => project.id === id)) ?? [];
  const home = document?.all_projects || homes.some((id) => id === current?.id) ? undefined : homes[0];
  useEffect(() => {
    if (home !== undefined) enter(home);
  }, [home]);
}

/** Fetches the document that the address names, and again now and then, to learn of others' changes. */
export function DocumentLoader({ collection, editor: Editor }: Props) {
  const query = useGet<Document>(`${collection}/${Number(useParams().id)}`, {}, { poll: 30_000 });
  useProjectOf(query.data);
  return <Loaded query={query}>{(stored) => <Editor key={stored.id} stored={stored} />}</Loaded>;
}
