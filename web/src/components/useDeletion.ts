import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import { confirm } from './confirm';
import { unguarded } from './UnsavedGuard';

/** Gives a function that asks, deletes, and then goes to `after`, if there is one. */
export function useDeletion(after?: string) {
  const navigate = useNavigate();
  const deletion = useAction(api.delete, { onSuccess: () => after && navigate(after, unguarded) });
  return (path: string, name: string, consequence: string) =>
    confirm({
      title: `Delete ${name}?`,
      message: consequence,
      action: 'Delete',
      onConfirm: () => deletion.mutate(path),
    });
}
