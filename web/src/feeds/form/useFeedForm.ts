import { useAll, useOptions } from '../../api/hooks';
import type { Connection } from '../../api/types';
import type { FeedForm } from './draft';
import { feedKeys } from './feedKeys';

/** The form as a query: its `data` is there once the options and the connections are. */
export function useFeedForm(given: Omit<FeedForm, 'keys' | 'options'>) {
  const options = useOptions();
  const connections = useAll<Connection>('/connections', { project: given.projectId });
  const data: FeedForm | undefined = options.data &&
    connections.data && {
      ...given,
      options: options.data,
      keys: feedKeys(given.draft.yaml, connections.data, (yaml) => given.change({ yaml })),
    };
  return {
    data,
    error: options.error ?? connections.error,
    refetch: () => Promise.all([options.refetch(), connections.refetch()]),
  };
}
