import { useCallbackRef } from '@mantine/hooks';
import { useEffect, useState } from 'react';
import { api, hasStatus } from '../api/client';
import { queryClient, useAction } from '../api/hooks';
import type { Document } from '../api/types';
import { useSession } from '../session/session';
import type { Edit } from '../yaml/document';
import { type Draft, draftOf, isSame, pathOf, requestOf } from './draft';
import { type Edits, keepEdits, readEdits } from './keptEdits';

export type Editor = ReturnType<typeof useEditor>;

function unedited(base: Document): Edits {
  return { base, draft: draftOf(base) };
}

/** The edits to a document, which outlast the page, and are never saved over someone else's. */
export function useEditor(stored: Document) {
  const path = pathOf(stored);
  const key = `flatbed.edits.${useSession().user.email}${path}`;
  const [kept] = useState(() => (stored.can_edit ? readEdits(key, stored.revision) : null));
  const [edits, setEdits] = useState(kept ?? unedited(stored));
  const [merging, setMerging] = useState(false);
  const { base, draft } = edits;
  const latest = stored.revision >= base.revision ? stored : base;
  const dirty = !isSame(draft, draftOf(base));
  const outdated = latest.revision > base.revision;
  if (outdated && (!dirty || isSame(draft, draftOf(latest)))) setEdits(unedited(latest));

  useEffect(() => {
    keepEdits(key, dirty ? edits : null);
  }, [key, dirty, edits]);

  const change = (changed: Partial<Draft>) =>
    setEdits((old) => ({ ...old, draft: { ...old.draft, ...changed } }));
  const edit: Edit = useCallbackRef((rewrite) => change({ yaml: rewrite(draft.yaml) }));

  /** Typing may have gone on since `sent`. */
  function accept(saved: Document, sent: Draft) {
    queryClient.setQueryData([path, {}], saved);
    setEdits((old) => (isSame(old.draft, sent) ? unedited(saved) : { ...old, base: saved }));
    return saved;
  }

  /** Null if someone else has saved first. */
  async function put(): Promise<Document | null> {
    try {
      return accept(await api.put(path, requestOf(base, draft)), draft);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      const theirs = await api.get<Document>(path);
      if (theirs.revision === base.revision) throw error;
      queryClient.setQueryData([path, {}], theirs);
      setMerging(true);
      return null;
    }
  }

  async function putAndPublish(note: string) {
    const saved = dirty ? await put() : base;
    if (!saved) return null;
    try {
      return accept(await api.post(`${path}/publish`, { revision: saved.revision, note }), draftOf(saved));
    } catch (error) {
      void queryClient.invalidateQueries({ queryKey: [path] });
      throw error;
    }
  }

  const save = useAction(put);
  const publish = useAction(putAndPublish, { inline: true });

  return {
    path,
    latest,
    base,
    draft,
    dirty,
    /** Whether the edits are from an earlier visit, and untouched since. */
    restored: dirty && edits === kept,
    outdated,
    merging: merging && outdated,
    setMerging,
    change,
    edit,
    save,
    publish,
    forget: () => keepEdits(key, null),
    discard: () => setEdits(unedited(latest)),
    /** Goes on from the latest revision, with a draft that takes it into account. */
    rebase: (merged: Draft) => {
      setEdits({ base: latest, draft: merged });
      setMerging(false);
    },
  };
}
