import { AgentName } from '../../agents/AgentName';
import { Facts } from '../../components/Facts';
import { describeTiming } from '../../schedules/timing';
import { DefinitionLink, StepLinks } from '../references';
import type { FeedForm } from './draft';
import { YamlSection } from './YamlSection';

export function ReviewSection({ form }: { form: FeedForm }) {
  const { draft, planned } = form;
  const times = [
    ...(draft.continuous ? ['Continuously'] : []),
    ...(planned?.items.map(({ timing }) => describeTiming(timing)) ?? []),
  ];
  return (
    <>
      <Facts
        columns={3}
        facts={{
          Name: draft.name,
          Definition: <DefinitionLink reference={draft.source_definition} />,
          Steps: <StepLinks references={draft.steps} />,
          Agent: <AgentName id={draft.agent_id} />,
          Runs: times.join('\n') || 'By hand, or in a job',
          'Mail to its owner': draft.mail_owner ? 'Yes' : 'No',
        }}
      />
      <YamlSection form={form} />
    </>
  );
}
