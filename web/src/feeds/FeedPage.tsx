import { Paper, Stack, Tabs, Text } from '@mantine/core';
import { AgentName } from '../agents/AgentName';
import type { Feed } from '../api/types';
import { Facts } from '../components/Facts';
import { PageHeader } from '../components/PageHeader';
import { Section } from '../components/Section';
import { useSearchParam } from '../components/useSearchParam';
import { Addressed } from '../editing/Addressed';
import { LastRun, pace } from '../runs/status';
import { Schedules } from '../schedules/Schedules';
import { useProject } from '../session/project';
import { YamlEditor } from '../yaml/YamlEditor';
import { FeedActions } from './FeedActions';
import { FeedHistory } from './FeedHistory';
import { Activity, NextRun } from './FeedsTable';
import { HeldFiles } from './HeldFiles';
import { Maintenance } from './Maintenance';
import { DefinitionLink, StepLinks } from './references';

export function FeedPage() {
  return (
    <Addressed<Feed>
      collection="/feeds"
      poll={(feed) => pace(feed.active_run_id !== null && !feed.continuous)}
    >
      {(feed) => <FeedView feed={feed} />}
    </Addressed>
  );
}

function Summary({ feed, seesRuns }: { feed: Feed; seesRuns: boolean }) {
  return (
    <Paper withBorder p="md">
      <Facts
        facts={{
          Source: <span className="mono">{feed.source}</span>,
          Target: <span className="mono">{feed.target}</span>,
          Definition: <DefinitionLink reference={feed.source_definition} />,
          Steps: <StepLinks references={feed.steps} />,
          Mode: (
            <Text span inherit tt="capitalize">
              {feed.mode}
            </Text>
          ),
          Agent: <AgentName id={feed.agent_id} />,
          'Last run': (
            <LastRun
              run={feed.last_run}
              to={feed.last_run && seesRuns ? `/runs/${feed.last_run.id}` : undefined}
            />
          ),
          'Next run': <NextRun feed={feed} />,
        }}
      />
    </Paper>
  );
}

function FeedView({ feed }: { feed: Feed }) {
  const { may } = useProject();
  const canRun = may('manager', feed.project_id);
  const canEdit = may('contributor', feed.project_id);
  const tabs = Object.entries({
    History: canRun && <FeedHistory feed={feed} />,
    Schedules: (
      <Section
        title="Schedules"
        description={feed.paused && 'The feed is paused, so none of these starts it.'}
      >
        <Schedules of={`/feeds/${feed.id}`} canEdit={canRun} />
      </Section>
    ),
    Settings: (
      <Section
        title="Settings"
        description={`Its owner is ${feed.owner}, who gets ${feed.mail_owner ? 'its' : 'no'} alerts.`}
      >
        <YamlEditor label="The feed as YAML" value={feed.yaml} />
      </Section>
    ),
    Maintenance: canRun && <Maintenance feed={feed} canReset={canEdit} />,
  }).flatMap(([title, content]) => (content ? [{ id: title.toLowerCase(), title, content }] : []));
  const [named, setTab] = useSearchParam('tab', tabs[0]?.id);
  const tab = tabs.find(({ id }) => id === named) ?? tabs[0];

  return (
    <>
      <PageHeader
        title={feed.name}
        description={feed.description}
        back={{ to: `/feeds?project=${feed.project_id}`, label: 'Feeds' }}
        badge={<Activity feed={feed} />}
        actions={canRun && <FeedActions feed={feed} canEdit={canEdit} />}
      />
      <Stack>
        {feed.held.length > 0 && <HeldFiles feed={feed} canResolve={canRun} />}
        <Summary feed={feed} seesRuns={canRun} />
        <Tabs value={tab?.id} onChange={setTab}>
          <Tabs.List mb="md">
            {tabs.map(({ id, title }) => (
              <Tabs.Tab key={id} value={id}>
                {title}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          {tab && <Tabs.Panel value={tab.id}>{tab.content}</Tabs.Panel>}
        </Tabs>
      </Stack>
    </>
  );
}
