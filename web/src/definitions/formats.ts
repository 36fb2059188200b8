import { asList, asMapping, asText, type Mapping, type Value } from '../yaml/document';

const labels: Record<string, string> = {
  '': 'By the extension',
  delimited: 'Delimited',
  hex: 'Hex delimited',
  fixed: 'Fixed length',
  json: 'JSON',
  parquet: 'Parquet',
  avro: 'Avro',
  orc: 'ORC',
  delta: 'Delta table',
  binary: 'Binary',
};

export function formatLabel(format: string): string {
  return labels[format] ?? format;
}

/** Of a definition or a record type. */
export function fieldsOf(keys: Mapping): Mapping[] {
  return asList(keys.fields || undefined).map(asMapping);
}

export function recordsOf(keys: Mapping): Mapping[] {
  return asList(keys.records || undefined).map(asMapping);
}

/** The stated format, or the one that the other keys imply. Empty where the file's name decides. */
export function formatOf(keys: Mapping): string {
  if (keys.format) return asText(keys.format);
  if (keys.delimiter) return 'delimited';
  const fields = [keys, ...recordsOf(keys)].flatMap(fieldsOf);
  return fields.length > 0 && fields.every(({ length }) => length) ? 'fixed' : '';
}

export function isYes(flag: Value | undefined): boolean {
  return /^(true|yes)$/i.test(asText(flag));
}

/** The first of `field_1`, `field_2`… from `number` on that no field has. */
export function freeName(fields: Mapping[], number: number): string {
  const name = `field_${number}`;
  return fields.some((field) => field.name === name) ? freeName(fields, number + 1) : name;
}
