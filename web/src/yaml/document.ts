// Reads and edits YAML text. To the engine every scalar is text, so `007` and `NO` are never converted,
// and an edit keeps the comments and keys that it does not touch.
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  visit,
} from 'yaml';

export type Value = string | Value[] | Mapping;
export interface Mapping {
  [key: string]: Value | undefined;
}
export type Path = (string | number)[];
/** Applies a change to the current text of a document. */
export type Edit = (change: (text: string) => string) => void;

const layout = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedMinMultiLineLength: Infinity };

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

/** Only words and numbers stay bare, since parsers differ on what else may. */
function quoting(text: string) {
  if (/^(?!null$)[\p{L}\d_]([\p{L}\d_./ -]*[\p{L}\d_./])?$/iu.test(text)) return undefined;
  return /["\\]/.test(text) && !/['\p{Cc}]/u.test(text) ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
}

export function editYaml(text: string, edit: (document: Document) => void): string {
  const document = parse(text);
  if (!isCollection(document.contents)) document.contents = document.createNode({});
  edit(document);
  if (isMap(document.contents)) document.contents.flow = false;
  const edited = document.toString(layout);
  return edited === '{}\n' ? '' : edited;
}

/** Makes collections of what leads to a path: an alias becomes a copy, and a lone value a list of one. */
function openPath(document: Document, path: Path) {
  for (let depth = 1; depth < path.length; depth++) {
    const above = path.slice(0, depth);
    const node = document.getIn(above, true);
    if (!isAlias(node) && !isScalar(node)) continue;
    const value = (node.toJS(document) as Value | null) || undefined;
    document.setIn(
      above,
      createNode(document, typeof path[depth] === 'number' ? asList(value) : asMapping(value)),
    );
  }
}

/** The comment at the top of a document belongs to its first key, and would go with it. */
function keepHeading(document: Document, path: Path) {
  const first: unknown = isMap(document.contents) && document.contents.items[0]?.key;
  if (path.length > 1 || !isScalar(first) || first.value !== path[0] || !first.commentBefore) return;
  document.commentBefore = [document.commentBefore, first.commentBefore].filter(Boolean).join('\n');
}

/** Undefined removes the key or item. */
export function setIn(document: Document, path: Path, value: Value | undefined) {
  openPath(document, path);
  if (value === undefined) {
    keepHeading(document, path);
    if (document.hasIn(path)) document.deleteIn(path);
    return;
  }
  const parent = document.getIn(path.slice(0, -1));
  const old = document.getIn(path, true);
  const node = createNode(document, value, typeof path.at(-1) === 'number');
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  if (isScalar(old) && isScalar(node)) node.anchor = old.anchor;
  if (isCollection(parent) && parent.items.length === 0) parent.flow = false;
  document.setIn(path, node);
}

/** Puts an item into a list, before the one at `index`. */
export function insertIn(document: Document, path: Path, index: number, value: Value) {
  openPath(document, [...path, index]);
  const list = document.getIn(path);
  if (isSeq(list) && index < list.items.length)
    list.items.splice(index, 0, createNode(document, value, true));
  else setIn(document, [...path, index], value);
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

/** The keys and texts of a mapping in the document's order, which an object would not keep for `2024`. */
export function entriesAt(text: string, path: Path): [string, string][] {
  const map = parse(text).getIn(path);
  const textOf = (node: unknown) => (isScalar(node) ? asText(node.value) : '');
  return isMap(map) ? map.items.map(({ key, value }) => [textOf(key), textOf(value)]) : [];
}

export function renameYaml(text: string, path: Path, index: number, key: string): string {
  return editYaml(text, (document) => {
    const map = document.getIn(path);
    const old = isMap(map) && map.items[index]?.key;
    if (isScalar(old)) Object.assign(old, { value: key, type: quoting(key) });
  });
}

/** Takes over the keys of another document, with their comments. */
export function overlayYaml(text: string, other: string): string {
  return editYaml(text, (document) => {
    const { contents } = parse(other);
    if (isMap(contents)) for (const { key, value } of contents.items) document.set(key, value);
  });
}

/** Laid out as every edit leaves it, so that two texts differ only where their content does. */
export function tidyYaml(text: string): string {
  return readYaml(text).error ? text : editYaml(text, () => undefined);
}
