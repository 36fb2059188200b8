// Pickers write expressions by filling templates, and read them back by matching those. Names and values are
// quoted here and nowhere else.
import type { Kind } from '../../definitions/fieldTypes';

export interface Parameter {
  label: string;
  /** `value` and `values` are of the subject's own kind. */
  takes: 'text' | 'number' | 'field' | 'value' | 'values';
  initial?: string;
}

export interface Template {
  label: string;
  /** `@0` is the subject, and `@1` and so on are the parameters. */
  text: string;
  /** The kinds of subject that it suits. Left out, all. */
  suits?: Kind[];
  parameters?: Parameter[];
}

/** A template with the values of each parameter. Only `values` has other than one. */
export interface Applied<T extends Template = Template> {
  template: T;
  given: string[][];
}

const reserved =
  /^(and|or|not|is|in|between|like|ilike|null|true|false|case|when|then|else|end|interval|current_date)$/i;
const bareName = /^[A-Za-z_]\w*$/;
const number = /^-?\d+(\.\d+)?$/;
const truth = /^(true|false)$/i;
const token = /'(?:[^']|'')*'|"(?:[^"]|"")*"|-?\d+(?:\.\d+)?|@\d|\w+|[<>!=]=|<>|\S/g;

export function tokensOf(expression: string): string[] {
  return expression.match(token) ?? [];
}

export function quoteName(name: string): string {
  return bareName.test(name) && !reserved.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
}

function quoteValue(value: string, kind: Kind): string {
  const isBare = (kind === 'number' && number.test(value)) || (kind === 'boolean' && truth.test(value));
  return isBare ? value : `'${value.replaceAll("'", "''")}'`;
}

function unquote(text: string, quote: string): string | undefined {
  return text.length > 1 && text.startsWith(quote)
    ? text.slice(1, -1).replaceAll(quote + quote, quote)
    : undefined;
}

/** The name that the tokens are, if they are one. */
export function nameOf([only = '', ...others]: string[]): string | undefined {
  if (others.length > 0) return undefined;
  return bareName.test(only) && !reserved.test(only) ? only : unquote(only, '"');
}

function valueOf(text: string): string | undefined {
  return number.test(text) || truth.test(text) ? text : unquote(text, "'");
}

export function suiting<T extends Template>(templates: T[], kind: Kind): T[] {
  return templates.filter(({ suits }) => !suits || suits.includes(kind));
}

export function begin<T extends Template>(template: T, field: string): Applied<T> {
  const given = (template.parameters ?? []).map(({ takes, initial = '' }) => [
    takes === 'field' ? field : initial,
  ]);
  return { template, given };
}

export function fill({ template, given }: Applied, subject: string, kind: Kind): string {
  const written = (template.parameters ?? []).map(({ takes }, index) => {
    const values = given[index]?.length ? given[index] : [''];
    if (takes === 'field') return values.map(quoteName).join();
    return values
      .map((value) => quoteValue(value, takes === 'text' || takes === 'number' ? takes : kind))
      .join(', ');
  });
  return template.text.replace(/@(\d)/g, (_, hole: string) => [subject, ...written][Number(hole)] ?? '');
}

function read({ takes }: Parameter, run: string[]): string[] | undefined {
  if (takes !== 'values' && run.length > 1) return undefined;
  if (run.length % 2 === 0 || run.some((each, index) => index % 2 === 1 && each !== ',')) return undefined;
  const values = run
    .filter((_, index) => index % 2 === 0)
    .map((each) => (takes === 'field' ? nameOf([each]) : valueOf(each)));
  return values.every((value) => value !== undefined) ? values : undefined;
}

/** The tokens of each hole. A hole runs up to the pattern's next token outside brackets. */
function holesOf(pattern: string[], tokens: string[]): string[][] | undefined {
  const holes: string[][] = [];
  let at = 0;
  for (const [index, wanted] of pattern.entries()) {
    if (!wanted.startsWith('@')) {
      const found = tokens[at++];
      if ((wanted.startsWith("'") ? found : found?.toLowerCase()) !== wanted) return undefined;
      continue;
    }
    const start = at;
    for (
      let depth = 0;
      at < tokens.length && (depth > 0 || tokens[at]?.toLowerCase() !== pattern[index + 1]);
      at++
    ) {
      depth += { '(': 1, ')': -1 }[tokens[at] ?? ''] ?? 0;
    }
    const run = tokens.slice(start, at);
    if ((holes[Number(wanted[1])] ??= run).join(' ') !== run.join(' ')) return undefined;
  }
  return at === tokens.length ? holes : undefined;
}

/** Each template that the tokens fill, with the tokens of its subject. */
export function* matches<T extends Template>(templates: T[], tokens: string[]) {
  for (const template of templates) {
    const [subject, ...runs] = holesOf(tokensOf(template.text), tokens) ?? [];
    const given = (template.parameters ?? []).map((parameter, index) => read(parameter, runs[index] ?? []));
    if (subject && given.every((values) => values !== undefined)) yield { template, given, subject };
  }
}
