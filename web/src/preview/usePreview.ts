import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api } from '../api/client';
import type { Preview, Sample, StepKind } from '../api/types';
import { useProject } from '../session/project';

/** What the server reads from a sample, asked for once typing pauses. The last answer stays meanwhile. */
export function useReading<T>(path: string, sample: Sample | null, request: object) {
  const { may } = useProject();
  const wanted = sample && may('contributor') ? JSON.stringify({ sample, ...request }) : '';
  const [asked] = useDebouncedValue(wanted, 300);
  const { data, error, isFetching } = useQuery({
    queryKey: [path, asked],
    queryFn: ({ signal }) => api.post<T>(path, JSON.parse(asked) as object, signal),
    enabled: asked !== '',
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 10_000,
    meta: { computed: true },
  });
  return { data: wanted ? data : undefined, error, busy: isFetching || asked !== wanted };
}

export type Reading<T> = ReturnType<typeof useReading<T>>;

export function usePreview(sample: Sample | null, yaml: string, steps?: { kind: StepKind; yaml: string }[]) {
  return useReading<Preview>('/preview', sample, { yaml, steps });
}
