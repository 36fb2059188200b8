// An output column as a field and the rules that are applied to it in turn.
import type { Kind } from '../../definitions/fieldTypes';
import {
  type Applied,
  fill,
  matches,
  nameOf,
  type Parameter,
  quoteName,
  type Template,
  tokensOf,
} from './template';

export interface Rule extends Template {
  /** The kind of its result, where that is not its subject's. */
  gives?: Kind;
}

const text = (label: string, initial = ''): Parameter => ({ label, takes: 'text', initial });
const number = (label: string, initial: string): Parameter => ({ label, takes: 'number', initial });
const otherField: Parameter = { label: 'Other field', takes: 'field' };
const digits = String.raw`regexp_replace(@0, '\D', '', 'g')`;

export const toText: Rule = {
  label: 'Convert to text',
  text: 'cast(@0 as string)',
  suits: ['number', 'date', 'boolean', 'other'],
  gives: 'text',
};

// prettier-ignore
const ofText: Rule[] = [
  { label: 'Append', text: 'concat(@0, @1)', parameters: [text('Text')] },
  { label: 'Prepend', text: 'concat(@1, @0)', parameters: [text('Text')] },
  { label: 'Concatenate', text: 'concat_ws(@2, @0, @1)', parameters: [otherField, text('Separator', ' ')] },
  { label: 'Upper case', text: 'upper(@0)' },
  { label: 'Lower case', text: 'lower(@0)' },
  { label: 'Capitalise words', text: 'initcap(@0)' },
  { label: 'Trim spaces', text: 'trim(@0)' },
  { label: 'Replace', text: 'replace(@0, @1, @2)', parameters: [text('Find'), text('Replace with')] },
  { label: 'First characters', text: 'left(@0, @1)', parameters: [number('Count', '3')] },
  { label: 'Last characters', text: 'right(@0, @1)', parameters: [number('Count', '4')] },
  { label: 'One delimited part', text: 'split_part(@0, @1, @2)', parameters: [text('Delimiter', ','), number('Part', '1')] },
  { label: 'Left of each part', text: 'left_parts(@0, @1, @2)', parameters: [text('Delimiter', ','), text('Counts', '*,1')] },
  { label: 'Pad left to a length', text: 'lpad(@0, greatest(length(@0), @1), @2)', parameters: [number('Minimum length', '5'), text('Pad with', '0')] },
  { label: 'If empty, use', text: "coalesce(nullif(trim(@0), ''), @1)", parameters: [text('Text')] },
  { label: 'Empty or not', text: "if(coalesce(trim(@0), '') = '', @1, @2)", parameters: [text('If empty', 'N'), text('Otherwise', 'Y')] },
  { label: 'Phone with dashes', text: String.raw`regexp_replace(${digits}, '^(...)(...)(....)$', '\1-\2-\3')` },
  { label: 'Phone with extension', text: String.raw`regexp_replace(regexp_replace(${digits}, '^(.{10})(.+)', '\1 x\2'), '^(...)(...)(....)', '\1-\2-\3')` },
  { label: 'SSN with dashes', text: String.raw`regexp_replace(@0, '^(...)(..)(....)$', '\1-\2-\3')` },
  { label: 'Zip of 5', text: "lpad(@0, 5, '0')" },
  { label: 'Zip of 5 or 5-4', text: String.raw`regexp_replace(lpad(@0, if(length(@0) > 5, 9, 5), '0'), '^(.{5})(.{4})$', '\1-\2')` },
  { label: 'Read as a date', text: 'parse_date(@0, @1)', parameters: [text('Pattern', 'M/d/yyyy')], gives: 'date' },
  { label: 'Read as an integer', text: 'cast(@0 as integer)', gives: 'number' },
];

// prettier-ignore
const ofNumbers: Rule[] = [
  { label: 'Add', text: '(@0 + @1)', parameters: [number('Number', '1')] },
  { label: 'Multiply by', text: '(@0 * @1)', parameters: [number('Number', '100')] },
  { label: 'Divide by', text: '(@0 / @1)', parameters: [number('Number', '100')] },
  { label: 'Add a field', text: '(@0 + @1)', parameters: [otherField] },
  { label: 'Multiply by a field', text: '(@0 * @1)', parameters: [otherField] },
  { label: 'Round', text: 'round(@0, @1)', parameters: [number('Decimals', '2')] },
  { label: 'Drop the sign', text: 'abs(@0)' },
  { label: 'If empty, use the number', text: 'coalesce(@0, @1)', parameters: [number('Number', '0')] },
];

// prettier-ignore
const ofDates: Rule[] = [
  { label: 'Format the date', text: 'format_date(@0, @1)', parameters: [text('Pattern', 'MM/dd/yyyy')], gives: 'text' },
  { label: 'Add days', text: 'date_add(@0, interval (@1) day)', parameters: [number('Days', '1')] },
  { label: 'Last day of the month', text: 'last_day(@0)' },
  { label: 'Year', text: 'year(@0)', gives: 'number' },
];

function only(kind: Kind, some: Rule[]): Rule[] {
  return some.map((rule) => ({ ...rule, suits: [kind] }));
}

export const rules = [
  ...only('number', ofNumbers),
  ...only('date', ofDates),
  toText,
  ...only('text', ofText),
];

export interface Chain {
  field: string;
  applied: Applied<Rule>[];
}

export function kindAfter(applied: Applied<Rule>[], ofField: Kind): Kind {
  return applied.findLast(({ template }) => template.gives)?.template.gives ?? ofField;
}

export function writeChain({ field, applied }: Chain): string {
  return applied.reduce((subject, rule) => fill(rule, subject, 'text'), quoteName(field));
}

function chainOf(tokens: string[]): Chain | undefined {
  const field = nameOf(tokens);
  if (field !== undefined) return { field, applied: [] };
  for (const { template, given, subject } of matches(rules, tokens)) {
    const inner = chainOf(subject);
    if (inner) return { ...inner, applied: [...inner.applied, { template, given }] };
  }
  return undefined;
}

/** Undefined for an expression that the pickers cannot show. */
export function readChain(expression: string): Chain | undefined {
  return chainOf(tokensOf(expression));
}
