// Reads and edits YAML text. To the engine every scalar is text, so `007` and `NO` are never converted,
// and an edit keeps the comments and keys that it does not touch.
import { type Document, isCollection, isMap, isNode, isScalar, isSeq, parseDocument, visit } from 'yaml';

export type Value = string | Value[] | Mapping;
export interface Mapping {
  [key: string]: Value | undefined;
}
export type Path = (string | number)[];

const layout = { lineWidth: 0, flowCollectionPadding: false };

function parse(text: string): Document {
  return parseDocument(text, { schema: 'failsafe' });
}

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asText(value: unknown): string {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : '';
}

export function asMapping(value: unknown): Mapping {
  return isMapping(value) ? value : {};
}

/** A lone value is a list of one. */
export function asList(value: unknown): Value[] {
  if (value === undefined || value === null) return [];
  return Array.isArray(value) ? (value as Value[]) : [value as Value];
}

/** Any value. It throws what is wrong with the text. */
export function parseValue(text: string): Value | undefined {
  const document = parse(text);
  if (document.errors[0]) throw document.errors[0];
  return (document.toJS() as Value | null) ?? undefined;
}

/** Text with an `error` has no keys, and cannot be edited. */
export function readYaml(text: string): { keys: Mapping; error: string | null } {
  try {
    const value = parseValue(text) || {};
    if (isMapping(value)) return { keys: value, error: null };
    return { keys: {}, error: 'The document must consist of keys with values.' };
  } catch (error) {
    return { keys: {}, error: (error as Error).message };
  }
}

/** Lists of scalars, and mappings inside a list, are written on one line. */
export function createNode(document: Document, value: Value, inList = false) {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  visit(node, {
    Seq: (_, list) => void (list.flow = list.items.every(isScalar)),
    Map: (key, map) => void (map.flow = map === node ? inList : typeof key === 'number'),
    Scalar: (_, scalar) => void (scalar.type = quoting(asText(scalar.value))),
  });
  return node;
}

/** Bare, these would be read as no value, or lose a character. */
function quoting(text: string) {
  return /^(|~|null)$|\p{Cc}/iu.test(text) ? 'QUOTE_DOUBLE' : undefined;
}

export function editYaml(text: string, edit: (document: Document) => void): string {
  const document = parse(text);
  if (!isCollection(document.contents)) document.contents = document.createNode({});
  edit(document);
  if (isMap(document.contents)) document.contents.flow = false;
  const edited = document.toString(layout);
  return edited === '{}\n' ? '' : edited;
}

/** Undefined removes the key or item. */
export function setIn(document: Document, path: Path, value: Value | undefined) {
  if (value === undefined) {
    if (document.hasIn(path)) document.deleteIn(path);
    return;
  }
  const parent = document.getIn(path.slice(0, -1));
  const old = document.getIn(path, true);
  const node = createNode(document, value, typeof path.at(-1) === 'number');
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  if (isScalar(old) && isScalar(node)) node.anchor = old.anchor;
  if (isCollection(parent) && parent.items.length === 0 && !isScalar(node)) parent.flow = false;
  document.setIn(path, node);
}

export function setYaml(text: string, path: Path, value: Value | undefined): string {
  return editYaml(text, (document) => setIn(document, path, value));
}

/** Moves an item of a list, or a key of a mapping, with its comments. */
export function moveYaml(text: string, path: Path, from: number, to: number): string {
  return editYaml(text, (document) => {
    const node = document.getIn(path);
    const items: unknown[] = isSeq(node) || isMap(node) ? node.items : [];
    items.splice(to, 0, ...items.splice(from, 1));
  });
}

/** A value on one line. */
export function inlineYaml(value: Value): string {
  const document = parse('');
  document.contents = createNode(document, value);
  return document.toString({ ...layout, collectionStyle: 'flow' }).trimEnd();
}
