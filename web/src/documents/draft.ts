// What can be edited of a definition or a step.
import type { Document, DocumentSummary, Sample, Sharing } from '../api/types';

export interface Draft {
  name: string;
  description: string;
  yaml: string;
  sharing: Sharing;
  sample: Sample | null;
}

export function draftOf({ name, description, yaml, all_projects, projects, sample }: Document): Draft {
  return { name, description, yaml, sharing: { all_projects, projects }, sample };
}

export function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Both of its page and in the API. */
export function pathOf({ kind, id }: Pick<DocumentSummary, 'kind' | 'id'>): string {
  return `${kind === 'definition' ? '/definitions' : '/steps'}/${id}`;
}

/** A step has the sharing and the sample of its definition. */
export function requestOf({ kind, revision }: Document, { sharing, sample, ...own }: Draft) {
  return { revision, ...own, ...(kind === 'definition' && { ...sharing, sample }) };
}
