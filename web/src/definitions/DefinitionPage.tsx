import { Stack } from '@mantine/core';
import { IconFilterCheck } from '@tabler/icons-react';
import { useState } from 'react';
import { useOptions } from '../api/hooks';
import type { Document, Sample } from '../api/types';
import { Loaded } from '../components/Loaded';
import { Section } from '../components/Section';
import { DetailsSection } from '../documents/DetailsSection';
import { DocumentFrame } from '../documents/DocumentFrame';
import { DocumentLoader } from '../documents/DocumentLoader';
import { useEditor } from '../documents/useEditor';
import { OptionsForm } from '../options/OptionsForm';
import { PreviewResult } from '../preview/PreviewResult';
import { PreviewSection } from '../preview/PreviewSection';
import { usePreview } from '../preview/usePreview';
import { StepList } from '../steps/StepList';
import { type Mapping, setYaml } from '../yaml/document';
import { FieldsSection } from './FieldsSection';
import { formatOf } from './formats';
import { FormatSection } from './FormatSection';
import { layoutOf } from './layout';
import { LocationSection } from './LocationSection';
import { RulerSection } from './ruler/RulerSection';

const withOwnInputs = [
  'name',
  'format',
  'delimiter',
  'encoding',
  'header',
  'fields',
  'connection',
  'location',
  'extension',
];

export function DefinitionPage() {
  return <DocumentLoader collection="/definitions" editor={DefinitionEditor} />;
}

function DefinitionEditor({ stored }: { stored: Document }) {
  const editor = useEditor(stored);
  const { draft, latest, edit } = editor;
  const options = useOptions();
  const [record, setRecord] = useState(0);
  // One who cannot edit the definition may still try it on a file.
  const [ownSample, setOwnSample] = useState<Sample | null>(null);
  const sample = ownSample ?? draft.sample;
  const preview = usePreview(sample, draft.yaml);

  const form = (keys: Mapping) => (
    <Loaded query={options}>
      {(declared) => (
        <Stack>
          <FormatSection keys={keys} edit={edit} options={declared.definition} />
          <FieldsSection
            keys={keys}
            edit={edit}
            options={declared}
            sample={sample}
            layout={layoutOf(keys, record)}
            onRecord={setRecord}
          />
          <LocationSection keys={keys} edit={edit} />
          <DetailsSection editor={editor} />
          <Section title="More options" description="What you leave empty has the value shown in grey.">
            <OptionsForm
              folded
              options={declared.definition.filter(({ secret }) => !secret)}
              omit={withOwnInputs}
              format={formatOf(keys)}
              values={keys}
              onChange={(key, value) => edit((text) => setYaml(text, [key], value))}
            />
          </Section>
        </Stack>
      )}
    </Loaded>
  );
  return (
    <DocumentFrame
      editor={editor}
      back={{ to: '/definitions', label: 'Definitions' }}
      form={form}
      wide={(keys) =>
        formatOf(keys) === 'fixed' &&
        latest.can_edit &&
        sample && <RulerSection keys={keys} edit={edit} sample={sample} layout={layoutOf(keys, record)} />
      }
      preview={
        <PreviewSection
          sample={sample}
          busy={preview.busy}
          onSample={latest.can_edit ? (picked) => editor.change({ sample: picked }) : setOwnSample}
        >
          <PreviewResult label="Rows" reading={preview} height="48dvh" />
        </PreviewSection>
      }
      extraTabs={[
        { value: 'steps', label: 'Steps', icon: IconFilterCheck, content: <StepList definition={latest} /> },
      ]}
    />
  );
}
