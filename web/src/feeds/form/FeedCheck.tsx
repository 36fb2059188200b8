import { Alert } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { IconCircleCheck } from '@tabler/icons-react';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api } from '../../api/client';
import { ErrorAlert } from '../../components/ErrorAlert';
import type { FeedForm } from './draft';

/** What the server makes of the feed as it stands. */
export function FeedCheck({ form: { projectId, draft } }: { form: FeedForm }) {
  const [request] = useDebouncedValue(JSON.stringify({ ...draft, project_id: projectId }), 300);
  const { data, error } = useQuery({
    queryKey: ['/feeds/check', request],
    queryFn: ({ signal }) =>
      api.post<{ problem: string | null }>('/feeds/check', JSON.parse(request) as object, signal),
    placeholderData: keepPreviousData,
    gcTime: 0,
    meta: { computed: true },
  });
  if (data?.problem !== null)
    return <ErrorAlert error={error ?? data?.problem} title="This needs a change" />;
  return (
    <Alert color="green" icon={<IconCircleCheck size={18} />} role="status">
      The settings hold no mistake.
    </Alert>
  );
}
