import type { Connection, Keys, Sharing } from '../api/types';

export interface ConnectionDraft extends Sharing {
  name: string;
  keys: Keys;
  /** Those that were typed, and "" for those to remove. */
  secrets: Record<string, string | undefined>;
}

export function draftOf(saved: Connection | undefined, projectId: number): ConnectionDraft {
  const { name = '', keys = {}, all_projects = false, projects = [projectId] } = saved ?? {};
  return { name, keys, secrets: {}, all_projects, projects };
}
