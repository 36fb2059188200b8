// Tests of fields, joined by AND or OR.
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

const value: Parameter[] = [{ label: 'Value', takes: 'value' }];
const values: Parameter[] = [{ label: 'Values', takes: 'values' }];
const otherField: Parameter[] = [{ label: 'Other field', takes: 'field' }];
const count: Parameter[] = [{ label: 'Characters', takes: 'number', initial: '10' }];
const text: Kind[] = ['text'];
const typed: Kind[] = ['number', 'date', 'boolean', 'other'];
const numbers: Kind[] = ['number', 'other'];

// An empty field is not equal to a value, so the negative tests are true of a null.
// prettier-ignore
export const tests: [Template, ...Template[]] = [
  { label: 'is not empty', text: "coalesce(trim(@0), '') <> ''", suits: text },
  { label: 'is not empty', text: '@0 is not null', suits: typed },
  { label: 'is empty', text: "coalesce(trim(@0), '') = ''", suits: text },
  { label: 'is empty', text: '@0 is null', suits: typed },
  { label: 'equals', text: '@0 = @1', parameters: value },
  { label: 'does not equal', text: '@0 is distinct from @1', parameters: value },
  { label: 'is one of', text: '@0 in (@1)', parameters: values },
  { label: 'is none of', text: 'coalesce(@0 not in (@1), true)', parameters: values },
  { label: 'is greater than', text: '@0 > @1', suits: numbers, parameters: value },
  { label: 'is at least', text: '@0 >= @1', suits: numbers, parameters: value },
  { label: 'is less than', text: '@0 < @1', suits: numbers, parameters: value },
  { label: 'is at most', text: '@0 <= @1', suits: numbers, parameters: value },
  { label: 'is after', text: '@0 > @1', suits: ['date'], parameters: value },
  { label: 'is on or after', text: '@0 >= @1', suits: ['date'], parameters: value },
  { label: 'is before', text: '@0 < @1', suits: ['date'], parameters: value },
  { label: 'is on or before', text: '@0 <= @1', suits: ['date'], parameters: value },
  { label: 'is not in the future', text: "date_trunc('day', @0) <= today()", suits: ['date'] },
  { label: 'contains', text: 'contains(@0, @1)', suits: text, parameters: value },
  { label: 'does not contain', text: 'coalesce(not contains(@0, @1), true)', suits: text, parameters: value },
  { label: 'starts with', text: 'starts_with(@0, @1)', suits: text, parameters: value },
  { label: 'ends with', text: 'ends_with(@0, @1)', suits: text, parameters: value },
  { label: 'matches the regex', text: 'regexp_full_match(@0, @1)', suits: text, parameters: value },
  { label: 'has a length of', text: 'length(@0) = @1', suits: text, parameters: count },
  { label: 'is no longer than', text: 'length(@0) <= @1', suits: text, parameters: count },
  { label: 'equals the field', text: '@0 = @1', parameters: otherField },
  { label: 'is at least the field', text: '@0 >= @1', parameters: otherField },
  { label: 'is at most the field', text: '@0 <= @1', parameters: otherField },
];

export interface Test extends Applied {
  field: string;
}

export interface Condition {
  join: 'and' | 'or';
  tests: Test[];
}

export type KindOfField = (name: string) => Kind;

export function writeCondition({ join, tests }: Condition, kindOf: KindOfField): string {
  return tests.map((test) => fill(test, quoteName(test.field), kindOf(test.field))).join(` ${join} `);
}

function readTest(tokens: string[], kindOf: KindOfField): Test | undefined {
  for (const { template, given, subject } of matches(tests, tokens)) {
    const field = nameOf(subject);
    if (field !== undefined && (template.suits?.includes(kindOf(field)) ?? true))
      return { field, template, given };
  }
  return undefined;
}

/** Undefined for an expression that the pickers cannot show. */
export function readCondition(expression: string, kindOf: KindOfField): Condition | undefined {
  const tokens = tokensOf(expression);
  const join = tokens.some((token) => token.toLowerCase() === 'or') ? 'or' : 'and';
  const runs: string[][] = [[]];
  for (const token of tokens) {
    if (token.toLowerCase() === join) runs.push([]);
    else runs.at(-1)?.push(token);
  }
  const found = runs.map((run) => readTest(run, kindOf));
  return found.every((test) => test !== undefined) ? { join, tests: found } : undefined;
}

/** Unlike `not`, this keeps a row for which the condition is null: it does not match. */
export function writeFilter(condition: string, removes: boolean): string {
  return removes ? `(${condition}) is not true` : condition;
}

export function readFilter(expression: string): { condition: string; removes: boolean } {
  const inner = /^\((.*)\) is not true$/s.exec(expression)?.[1];
  return inner !== undefined && staysInside(inner)
    ? { condition: inner, removes: true }
    : { condition: expression, removes: false };
}

/** False for `a) or (b`, whose outer brackets are no pair. */
function staysInside(inner: string): boolean {
  let depth = 0;
  return tokensOf(inner).every((token) => (depth += { '(': 1, ')': -1 }[token] ?? 0) >= 0);
}
