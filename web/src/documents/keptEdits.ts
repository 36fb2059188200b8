// Unsaved edits in the browser's storage, from which they come back after a reload or a crash.
import type { Document } from '../api/types';
import type { Draft } from './draft';

export interface Edits {
  /** What they started from. */
  base: Document;
  draft: Draft;
}

export function readEdits(key: string): Edits | null {
  try {
    return JSON.parse(localStorage.getItem(key) ?? 'null') as Edits | null;
  } catch {
    return null;
  }
}

export function keepEdits(key: string, edits: Edits | null) {
  try {
    if (edits) localStorage.setItem(key, JSON.stringify(edits));
    else localStorage.removeItem(key);
  } catch {
    // The storage is full or forbidden. The page still asks before it is left.
  }
}
