// The API as React hooks. A query's key is [path, query].
import { notifications } from '@mantine/notifications';
import {
  keepPreviousData,
  MutationCache,
  QueryCache,
  QueryClient,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { api, hasStatus, type Query } from './client';
import type { Options, Page } from './types';

export const sessionKey = ['/session'];

function noteExpiredLogin(error: Error) {
  if (hasStatus(error, 401)) queryClient.setQueryData(sessionKey, null);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noteExpiredLogin }),
  mutationCache: new MutationCache({ onError: noteExpiredLogin }),
  defaultOptions: {
    // The server may be on this machine, so being offline stops nothing.
    queries: { networkMode: 'always', retry: (failures, error) => hasStatus(error, 0) && failures < 2 },
    mutations: { networkMode: 'always' },
  },
});

interface Fetching<T> {
  enabled?: boolean;
  /** Milliseconds until the next fetch, or false for none. */
  poll?: number | ((data: T) => number | false);
}

function interval<T>(poll: Fetching<T>['poll'], data: T | undefined) {
  if (typeof poll !== 'function') return poll ?? false;
  return data === undefined ? false : poll(data);
}

export function useGet<T>(path: string, query: Query = {}, { enabled, poll }: Fetching<T> = {}) {
  return useQuery({
    queryKey: [path, query],
    queryFn: ({ signal }) => api.get<T>(path, query, signal),
    enabled,
    refetchInterval: ({ state }) => interval(poll, state.data),
  });
}

function itemsOf<T>(data: { pages: Page<T>[] }): T[] {
  return data.pages.flatMap((page) => page.items);
}

/** A list that grows by pages; `<LoadMore>` asks for the next. Its `data` is the items so far. */
export function usePaged<T>(path: string, query: Query = {}, { enabled, poll }: Fetching<T[]> = {}) {
  return useInfiniteQuery({
    queryKey: [path, query, 'paged'],
    queryFn: ({ pageParam, signal }) => api.get<Page<T>>(path, { ...query, after: pageParam }, signal),
    initialPageParam: '',
    getNextPageParam: (page: Page<T>) => page.next,
    select: itemsOf<T>,
    // While a search is typed the rows stay, but never those of another list.
    placeholderData: (data, last) => (last?.queryKey[0] === path ? keepPreviousData(data) : undefined),
    enabled,
    refetchInterval: ({ state }) => interval(poll, state.data && itemsOf(state.data)),
  });
}

/** Every item of a list, for pickers. */
export function useAll<T>(path: string, query: Query = {}, { enabled, poll }: Fetching<T[]> = {}) {
  return useQuery({
    queryKey: [path, query, 'all'],
    queryFn: async ({ signal }) => {
      const items: T[] = [];
      let after: string | null = '';
      while (after !== null) {
        const page: Page<T> = await api.get(path, { ...query, limit: 500, after }, signal);
        items.push(...page.items);
        after = page.next;
      }
      return items;
    },
    enabled,
    refetchInterval: ({ state }) => interval(poll, state.data),
  });
}

export function useOptions() {
  return useQuery({
    queryKey: ['/options'],
    queryFn: () => api.get<Options>('/options'),
    staleTime: 'static',
  });
}

export function notifyError(error: Error) {
  notifications.show({ color: 'red', message: error.message, autoClose: 10_000 });
}

interface Acting<Result, Input> {
  /** A notification on success. */
  done?: string;
  /** The caller shows `error` itself, so no notification does. */
  inline?: boolean;
  onSuccess?: (result: Result, input: Input) => unknown;
}

/** A change on the server. Whatever is on the screen is then fetched again. */
export function useAction<Result, Input = void>(
  act: (input: Input) => Promise<Result>,
  { done, inline, onSuccess }: Acting<Result, Input> = {},
) {
  return useMutation({
    mutationFn: act,
    onSuccess: async (result, input) => {
      if (done) notifications.show({ color: 'green', message: done });
      await onSuccess?.(result, input);
      void queryClient.invalidateQueries({ predicate: (query) => !query.meta?.computed });
    },
    onError: inline ? undefined : notifyError,
  });
}
