// The parts of a feed's form, which are the steps of the wizard and the tabs of the editor.
import { Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Section } from '../../components/Section';
import { AlertsSection } from './AlertsSection';
import { DefinitionSection } from './DefinitionSection';
import type { FeedForm } from './draft';
import { ModeSection } from './ModeSection';
import { ReviewSection } from './ReviewSection';
import { ScheduleSection } from './ScheduleSection';
import { SourceSection } from './SourceSection';
import { StepsSection } from './StepsSection';
import { TargetSection } from './TargetSection';
import { YamlSection } from './YamlSection';

export interface FormSection {
  id: string;
  title: string;
  about: string;
  Inputs: (props: { form: FeedForm }) => ReactNode;
}

// prettier-ignore
export const inputSections: FormSection[] = [
  { id: 'source', title: 'Source', about: 'What the feed is called, and where its rows come from.', Inputs: SourceSection },
  { id: 'definition', title: 'Definition', about: 'What the source must look like.', Inputs: DefinitionSection },
  { id: 'steps', title: 'Steps', about: 'What is checked, left out and changed on the way.', Inputs: StepsSection },
  { id: 'target', title: 'Target', about: 'Where the rows go.', Inputs: TargetSection },
  { id: 'mode', title: 'Mode and key', about: 'What a load does to the target. No row loads twice.', Inputs: ModeSection },
  { id: 'schedule', title: 'Schedule', about: 'When it runs. It can always be run by hand, or in a job.', Inputs: ScheduleSection },
  { id: 'alerts', title: 'Alerts', about: 'Who is told, and of what.', Inputs: AlertsSection },
];

export const reviewSection: FormSection = {
  id: 'review',
  title: 'Review',
  about: 'Nothing is stored until you create the feed.',
  Inputs: ReviewSection,
};

export const yamlSection: FormSection = {
  id: 'yaml',
  title: 'YAML',
  about: 'The same settings as text. The definitions, steps, schedules and secrets are kept beside it.',
  Inputs: YamlSection,
};

export function SectionCard({ section, form }: { section: FormSection; form: FeedForm }) {
  const isUsable = !form.keys.error || !inputSections.includes(section);
  return (
    <Section key={section.id} title={section.title} description={section.about}>
      <Stack>
        {isUsable ? (
          <section.Inputs form={form} />
        ) : (
          <ErrorAlert title="Mend the YAML first" error={form.keys.error} />
        )}
      </Stack>
    </Section>
  );
}
