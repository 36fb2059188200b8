import { Button, Group, Stack, ThemeIcon } from '@mantine/core';
import { useLocalStorage } from '@mantine/hooks';
import { IconCheck } from '@tabler/icons-react';
import { useAll, useGet } from '../api/hooks';
import type { Agent, Page } from '../api/types';
import { LinkButton } from '../components/LinkButton';
import { Dimmed, NameCell } from '../components/ListTable';
import { Section } from '../components/Section';
import { useProject } from '../session/project';
import { useSession } from '../session/session';

/** What a contributor or an administrator has yet to set up. It goes once all is done. */
export function FirstSteps({ hasFeeds }: { hasFeeds: boolean }) {
  const { user, has_mail } = useSession();
  const { project } = useProject();
  const [hidden, setHidden] = useLocalStorage({
    key: `flatbed.first-steps-hidden.${project.id}`,
    defaultValue: false,
    getInitialValueInEffect: false,
  });
  const agents = useAll<Agent>('/agents').data;
  const published = useGet<Page<unknown>>('/definitions', {
    project: project.id,
    published: true,
    limit: 1,
  }).data;
  if (hidden || !agents || !published) return null;

  const ofAdministrators = [
    {
      title: 'Allow the agent some folders or hosts',
      about: 'Until you do, it can touch nothing but uploaded files.',
      done: agents.some(({ folders, hosts }) => folders.length + hosts.length > 0),
      link: { to: '/agents', children: 'Edit access' },
    },
    {
      title: 'Set up mail',
      about: "A refused file then mails its feed's owner.",
      done: has_mail,
      link: { to: '/admin/settings', children: 'Set up mail' },
    },
  ];
  const steps = [
    ...(user.admin ? ofAdministrators : []),
    {
      title: 'Publish a definition',
      about: 'Start from a sample file, and the fields and types are filled in.',
      done: published.items.length > 0,
      link: { to: '/definitions/new', children: 'New definition' },
    },
    {
      title: 'Create a feed',
      about: 'It loads such files into a database or a folder.',
      done: hasFeeds,
      link: { to: '/feeds/new', children: 'Create a feed' },
    },
  ];
  const next = steps.find(({ done }) => !done);
  if (!next) return null;
  // The dashboard below needs the room.
  const shown = hasFeeds ? steps.filter(({ done }) => !done) : steps;
  return (
    <Section
      title="First steps"
      description={`${steps.filter(({ done }) => done).length} of ${steps.length} are done.`}
      actions={
        <Button variant="subtle" color="gray" size="xs" onClick={() => setHidden(true)}>
          Hide
        </Button>
      }
    >
      <Stack gap="sm">
        {shown.map((step) => (
          <Group key={step.title} wrap="nowrap">
            <ThemeIcon radius="xl" variant="light" color={step.done ? 'green' : 'blue'} fz="sm" fw={600}>
              {step.done ? <IconCheck size={16} /> : steps.indexOf(step) + 1}
            </ThemeIcon>
            <Stack flex={1}>
              <NameCell name={step.title} detail={step.about} />
            </Stack>
            {step.done ? (
              <Dimmed>Done</Dimmed>
            ) : (
              <LinkButton size="xs" w={120} variant={step === next ? 'filled' : 'default'} {...step.link} />
            )}
          </Group>
        ))}
      </Stack>
    </Section>
  );
}
