// Unsaved edits in the browser's storage, from which they come back after a reload or a crash.
import type { Document } from '../api/types';
import type { Draft } from './draft';

export interface Edits {
  /** What they started from. */
  base: Document;
  draft: Draft;
}

export function readEdits(key: string, revision: number): Edits | null {
  try {
    const edits = JSON.parse(localStorage.getItem(key) ?? 'null') as Edits | null;
    // A catalogue restored from a backup has gone back in time, which is someone else's change too.
    if (edits && edits.base.revision > revision) edits.base.revision = -1;
    return edits;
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
