import { Grid, Paper, Stack } from '@mantine/core';
import { IconArrowsExchange, IconPlus } from '@tabler/icons-react';
import { useAll, useGet } from '../api/hooks';
import type { FeedSummary, Page, Run } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { Facts } from '../components/Facts';
import { LinkButton } from '../components/LinkButton';
import { Dimmed } from '../components/ListTable';
import { Loaded } from '../components/Loaded';
import { PageHeader } from '../components/PageHeader';
import { formatCount } from '../components/quantities';
import { Section } from '../components/Section';
import { FeedsTable } from '../feeds/FeedsTable';
import { RunsTable } from '../runs/RunsTable';
import { pace, paceOfRuns } from '../runs/status';
import { useProject } from '../session/project';
import { FirstSteps } from './FirstSteps';
import { RunningNow, UpNext } from './NowAndNext';

const mostShown = 6;

function RecentRuns({ projectId }: { projectId: number }) {
  const query = useGet<Page<Run>>(
    '/runs',
    { project: projectId, limit: mostShown },
    { poll: ({ items }) => paceOfRuns(items) },
  );
  return (
    <Section
      title="Recent runs"
      actions={
        <LinkButton to="/runs" variant="subtle" size="compact-sm">
          All runs
        </LinkButton>
      }
    >
      <Loaded query={query}>
        {({ items }) =>
          items.length > 0 ? <RunsTable runs={items} /> : <Dimmed>Nothing has run yet.</Dimmed>
        }
      </Loaded>
    </Section>
  );
}

function Dashboard({ feeds }: { feeds: FeedSummary[] }) {
  const { project, may } = useProject();
  const troubled = useAll<FeedSummary>(
    '/feeds',
    { project: project.id, trouble: true },
    { poll: pace(false) },
  );
  const running = feeds.filter(({ active_run_id }) => active_run_id !== null);
  return (
    <>
      <Paper withBorder p="md">
        <Facts
          large
          facts={{
            Feeds: formatCount(feeds.length),
            'In trouble': troubled.data ? formatCount(troubled.data.length) : '—',
            'Held files': formatCount(feeds.reduce((sum, { held_count }) => sum + held_count, 0)),
            Running: formatCount(running.length),
          }}
        />
      </Paper>
      <Grid>
        <Grid.Col span={{ base: 12, lg: 8.5 }}>
          <Stack>
            <Section
              title="Needs attention"
              actions={
                (troubled.data?.length ?? 0) > mostShown && (
                  <LinkButton to="/feeds?trouble=true" variant="subtle" size="compact-sm">
                    All of them
                  </LinkButton>
                )
              }
            >
              <Loaded query={troubled}>
                {(some) =>
                  some.length > 0 ? (
                    <FeedsTable brief feeds={some.slice(0, mostShown)} />
                  ) : (
                    <Dimmed>No feed has failed, and no file is held.</Dimmed>
                  )
                }
              </Loaded>
            </Section>
            {may('manager') && <RecentRuns projectId={project.id} />}
          </Stack>
        </Grid.Col>
        <Grid.Col span={{ base: 12, lg: 3.5 }}>
          <Stack>
            <RunningNow feeds={running} />
            <UpNext feeds={feeds} />
          </Stack>
        </Grid.Col>
      </Grid>
    </>
  );
}

export function HomePage() {
  const { project, may } = useProject();
  const query = useAll<FeedSummary>('/feeds', { project: project.id }, { poll: pace(false) });
  return (
    <>
      <PageHeader
        title="Overview"
        description={project.name}
        actions={
          may('contributor') && (
            <LinkButton to="/feeds/new" icon={IconPlus}>
              New feed
            </LinkButton>
          )
        }
      />
      <Loaded query={query}>
        {(feeds) => (
          <Stack>
            {may('contributor') && <FirstSteps hasFeeds={feeds.length > 0} />}
            {feeds.length > 0 ? (
              <Dashboard feeds={feeds} />
            ) : (
              <EmptyState icon={IconArrowsExchange} title="This project has no feeds yet">
                Once it has, this page shows what needs attention, and what runs now and next.
              </EmptyState>
            )}
          </Stack>
        )}
      </Loaded>
    </>
  );
}
