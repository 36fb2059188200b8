import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Run } from '../api/types';

/** Starts a run with what it is given, and goes to its page. */
export function useStartRun(feedId: number) {
  const navigate = useNavigate();
  return useAction((request: object) => api.post<Run>(`/feeds/${feedId}/runs`, request), {
    onSuccess: ({ id }) => navigate(`/runs/${id}`),
  });
}
