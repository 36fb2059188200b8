// The definitions and steps that a feed refers to.
import { useGet } from '../../api/hooks';
import type { Document, Reference, Version } from '../../api/types';
import { asList, asMapping, asText, readYaml } from '../../yaml/document';

export function useDefinition(reference: Reference | null) {
  return useGet<Document>(`/definitions/${reference?.id ?? 0}`, {}, { enabled: reference !== null }).data;
}

/** Those of the version that the feed would use. */
export function useFields(reference: Reference | null) {
  const latest = useDefinition(reference)?.version;
  const number = reference?.version ?? latest ?? 0;
  const version = useGet<Version>(
    `/definitions/${reference?.id ?? 0}/versions/${number}`,
    {},
    { enabled: number > 0 },
  );
  return asList(readYaml(version.data?.yaml ?? '').keys.fields).map((field) => {
    const { name = field, type = 'string', mandatory } = asMapping(field);
    return { name: asText(name), type: asText(type), mandatory: mandatory === 'true' };
  });
}
