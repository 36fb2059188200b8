// The places of fixed-length fields, and the edits of a ruler. Positions count from 0, and an end is exclusive.
import type { Document } from 'yaml';
import { asText, editYaml, insertIn, type Mapping, setIn } from '../../yaml/document';
import { freeName } from '../formats';
import type { Layout } from '../layout';

export interface Span {
  /** Among the fields. */
  index: number;
  name: string;
  start: number;
  end: number;
}

function whole(value: Mapping[string]): number {
  return /^\d+$/.test(asText(value)) ? Number(value) : 0;
}

/** A field that has no length yet has an empty span. */
export function spansOf(fields: Mapping[]): Span[] {
  let end = 0;
  return fields.map((field, index) => {
    const start = whole(field.start) > 0 ? whole(field.start) - 1 : end;
    end = start + whole(field.length);
    return { index, name: asText(field.name), start, end };
  });
}

/** The next field, if it starts where this one ends and so shares its boundary. */
function neighbourOf(spans: Span[], { index, end }: Span): Span | undefined {
  const next = spans[index + 1];
  return next?.start === end && next.end > end ? next : undefined;
}

/** Where a field's end may go: each field keeps a character, and none comes to overlap the next. */
export function rangeOf(spans: Span[], span: Span, width: number): [number, number] {
  const neighbour = neighbourOf(spans, span);
  const next = spans[span.index + 1];
  const limit = next && next.start > span.end ? next.start : Math.max(width, span.end);
  return [span.start + 1, neighbour ? neighbour.end - 1 : limit];
}

export function withEnd(spans: Span[], span: Span, end: number): Span[] {
  const neighbour = neighbourOf(spans, span);
  return spans.map((each) =>
    each === span ? { ...each, end } : each === neighbour ? { ...each, start: end } : each,
  );
}

function place(document: Document, { path, fields }: Layout, { index, start, end }: Span) {
  setIn(document, [...path, index, 'length'], String(end - start));
  if (fields[index]?.start) setIn(document, [...path, index, 'start'], String(start + 1));
}

export function moveBoundary(text: string, layout: Layout, index: number, end: number): string {
  const spans = spansOf(layout.fields);
  const span = spans[index];
  if (!span) return text;
  return editYaml(text, (document) => {
    for (const moved of withEnd(spans, span, end)) if (!spans.includes(moved)) place(document, layout, moved);
  });
}

/** Cuts a field in two, or ends one that has no length, or adds one where there is none. */
export function addBoundary(text: string, layout: Layout, at: number, width: number): string {
  const spans = spansOf(layout.fields);
  if (at < 1 || spans.some(({ end }) => end === at)) return text;
  const cut = spans.find(({ start, end }) => start < at && at < end);
  const unplaced = spans.find(({ start, end }) => start === end && start < at);
  const before = spans.findLast(({ end }) => end < at);
  return editYaml(text, (document) => {
    const insert = (index: number, length: number) =>
      insertIn(document, layout.path, index, {
        name: freeName(layout.fields, index + 1),
        length: String(length),
      });
    const ended = cut ?? unplaced;
    if (ended) place(document, layout, { ...ended, end: at });
    else insert(before ? before.index + 1 : 0, at - (before?.end ?? 0));
    if (cut) insert(cut.index + 1, cut.end - at);
    if (spans.length === 0 && at < width) insert(1, width - at);
  });
}

/** The next field becomes part of this one. With none beside it, the field itself goes. */
export function removeBoundary(text: string, layout: Layout, index: number): string {
  const spans = spansOf(layout.fields);
  const span = spans[index];
  if (!span) return text;
  const neighbour = neighbourOf(spans, span);
  return editYaml(text, (document) => {
    if (neighbour) place(document, layout, { ...span, end: neighbour.end });
    setIn(document, spans.length > 1 ? [...layout.path, (neighbour ?? span).index] : layout.path, undefined);
  });
}
