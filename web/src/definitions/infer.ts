import { api } from '../api/client';
import type { Sample } from '../api/types';
import { splitName } from '../documents/yamlFile';
import { asText, type Mapping } from '../yaml/document';

const dialect = [
  'format',
  'encoding',
  'delimiter',
  'header',
  'header_line',
  'quote',
  'escape',
  'length_unit',
  'path',
];

/** The definition that a sample or schema file amounts to, given what `keys` says of its dialect. */
export async function infer(sample: Sample, keys: Mapping = {}) {
  const settings = dialect
    .filter((key) => keys[key] !== undefined)
    .map((key) => `${key}=${asText(keys[key])}`);
  const { yaml, notes } = await api.post<{ yaml: string; notes: string[] }>('/infer', { sample, settings });
  return { yaml: splitName(yaml).yaml, notes };
}
