// The edits of a thing that the server keeps with a revision, from the first keystroke to the save.
import { useState } from 'react';
import { api, hasStatus } from '../api/client';
import { queryClient, useAction } from '../api/hooks';

interface Stored {
  id: number;
  revision: number;
}

interface Editing<Saved, Draft> {
  /** Such as "/feeds". */
  collection: string;
  /** Undefined for a new one. */
  saved: Saved | undefined;
  /** The form's values while nothing is edited. They are sent as they are. */
  unedited: Draft;
  /** Further members of the request. */
  extra?: object;
  onSaved: (saved: Saved) => unknown;
}

export type Editor<Draft extends object> = ReturnType<typeof useRecordEditor<Stored, Draft>>;

export function useRecordEditor<Saved extends Stored, Draft extends object>({
  collection,
  saved,
  unedited,
  extra,
  onSaved,
}: Editing<Saved, Draft>) {
  const [edits, setEdits] = useState<{ draft: Draft; revision: number | undefined } | null>(null);
  const draft = edits?.draft ?? unedited;

  const send = async (revision: number | undefined) => {
    const request = { ...draft, ...extra };
    if (!saved) return api.post<Saved>(collection, request);
    const path = `${collection}/${saved.id}`;
    try {
      const stored = await api.put<Saved>(path, { ...request, revision });
      queryClient.setQueryData([path, {}], stored);
      return stored;
    } catch (error) {
      // If that was for a newer revision, fetching it shows so.
      if (hasStatus(error, 409)) await queryClient.refetchQueries({ queryKey: [path] });
      throw error;
    }
  };
  const saving = useAction(send, { inline: true, done: 'Saved', onSuccess: onSaved });

  return {
    draft,
    change: (some: Partial<Draft>) =>
      setEdits((last) => ({
        draft: { ...(last?.draft ?? unedited), ...some },
        revision: last ? last.revision : saved?.revision,
      })),
    dirty: JSON.stringify(draft) !== JSON.stringify(unedited),
    /** Whether someone else has saved since the edits began. */
    overtaken: edits !== null && edits.revision !== saved?.revision && !saving.isPending && !saving.isSuccess,
    isSaving: saving.isPending,
    error: saving.error,
    save: () => saving.mutate(edits ? edits.revision : saved?.revision),
    overwrite: () => saving.mutate(saved?.revision),
    discard: () => {
      setEdits(null);
      saving.reset();
    },
  };
}
