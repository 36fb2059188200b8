import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client';
import type { Listing } from '../api/types';

export function useListing(projectId: number, agentId: number, location: string, enabled = true) {
  const request = { project_id: projectId, agent_id: agentId, location };
  return useQuery({
    queryKey: ['/browse', request],
    queryFn: ({ signal }) => api.post<Listing>('/browse', request, signal),
    enabled,
    meta: { computed: true },
    refetchOnWindowFocus: false,
  });
}
