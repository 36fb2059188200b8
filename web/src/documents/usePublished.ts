import { useGet } from '../api/hooks';
import type { DocumentSummary, Version } from '../api/types';
import { pathOf } from './draft';

/** The latest published version, if there is one. */
export function usePublished(document: DocumentSummary) {
  const { version } = document;
  return useGet<Version>(`${pathOf(document)}/versions/${version ?? 0}`, {}, { enabled: version !== null });
}
