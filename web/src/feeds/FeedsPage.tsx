import { Group, Switch } from '@mantine/core';
import { IconArrowsExchange, IconPlus } from '@tabler/icons-react';
import { usePaged } from '../api/hooks';
import type { FeedSummary } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { LinkButton } from '../components/LinkButton';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';
import { pace } from '../runs/status';
import { useProject } from '../session/project';
import { FeedsTable } from './FeedsTable';

export function FeedsPage() {
  const { project, may } = useProject();
  const [q] = useSearchParam('q');
  const [trouble, setTrouble] = useSearchParam('trouble');
  const query = usePaged<FeedSummary>('/feeds', { project: project.id, q, trouble }, { poll: pace(false) });
  const create = may('contributor') && (
    <LinkButton to="/feeds/new" icon={IconPlus}>
      New feed
    </LinkButton>
  );
  return (
    <>
      <PageHeader
        title="Feeds"
        description="Each loads what is new in its source into its target, exactly once."
        actions={create}
      />
      <Group mb="md">
        <SearchInput label="Search feeds" />
        <Switch
          label="Only those in trouble"
          checked={trouble !== ''}
          onChange={(event) => setTrouble(event.currentTarget.checked ? 'true' : null)}
        />
      </Group>
      <PagedList
        query={query}
        filtered={q !== '' || trouble !== ''}
        empty={
          <EmptyState icon={IconArrowsExchange} title="No feeds yet" action={create}>
            A feed takes files or tables, checks them against a definition, and loads them into a database or
            a folder: on a schedule, as they arrive, or by hand.
          </EmptyState>
        }
      >
        {(feeds) => <FeedsTable feeds={feeds} />}
      </PagedList>
    </>
  );
}
