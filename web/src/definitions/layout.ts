import type { Mapping, Path } from '../yaml/document';
import { fieldsOf, recordsOf } from './formats';

/** The fields that are being edited: the file's, or those of one of its record types. */
export interface Layout {
  record?: { index: number; keys: Mapping };
  path: Path;
  fields: Mapping[];
}

export function layoutOf(keys: Mapping, chosenRecord: number): Layout {
  const records = recordsOf(keys);
  const index = Math.min(chosenRecord, records.length - 1);
  const record = records[index];
  if (!record) return { path: ['fields'], fields: fieldsOf(keys) };
  return { record: { index, keys: record }, path: ['records', index, 'fields'], fields: fieldsOf(record) };
}
