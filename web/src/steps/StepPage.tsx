import { Stack } from '@mantine/core';
import { useState } from 'react';
import { useGet } from '../api/hooks';
import type { Document, Preview, Sample, StepKind } from '../api/types';
import { Loaded } from '../components/Loaded';
import { DetailsSection } from '../documents/DetailsSection';
import { DocumentFrame } from '../documents/DocumentFrame';
import { DocumentLoader } from '../documents/DocumentLoader';
import { useEditor } from '../documents/useEditor';
import { usePublished } from '../documents/usePublished';
import { PreviewResult } from '../preview/PreviewResult';
import { PreviewSection } from '../preview/PreviewSection';
import { usePreview } from '../preview/usePreview';
import { columnsOf } from './columns';
import { FilterForm } from './FilterForm';
import { stepKinds } from './kinds';
import { DefinitionLink } from './StepList';
import { TransformationForm } from './TransformationForm';
import { ValidationForm } from './ValidationForm';

const forms = { validation: ValidationForm, filter: FilterForm, transformation: TransformationForm };

export function StepPage() {
  return <DocumentLoader collection="/steps" editor={WithDefinition} />;
}

function WithDefinition({ stored }: { stored: Document }) {
  const query = useGet<Document>(`/definitions/${stored.definition_id ?? 0}`);
  return (
    <Loaded query={query}>{(definition) => <WithVersion stored={stored} definition={definition} />}</Loaded>
  );
}

function WithVersion({ stored, definition }: { stored: Document; definition: Document }) {
  return (
    <Loaded query={usePublished(definition)}>
      {({ yaml }) => <StepEditor stored={stored} definition={yaml} />}
    </Loaded>
  );
}

function removedLines(before?: Preview, after?: Preview): Set<number> | undefined {
  if (!before || !after || after.failure) return undefined;
  const linesOf = ({ rows }: Preview) => new Set(rows.map(({ line }) => line));
  return linesOf(before).difference(linesOf(after));
}

function StepEditor({ stored, definition }: { stored: Document; definition: string }) {
  const kind = stored.kind as StepKind;
  const editor = useEditor(stored);
  const { yaml } = editor.draft;
  const [ownSample, setOwnSample] = useState<Sample | null>(null);
  const sample = ownSample ?? stored.sample;
  const before = usePreview(sample, definition);
  const after = usePreview(sample, definition, yaml === stepKinds[kind].blank ? undefined : [{ kind, yaml }]);
  const Form = forms[kind];
  return (
    <DocumentFrame
      editor={editor}
      back={{ to: '/steps', label: 'Steps' }}
      description={
        <>
          {stepKinds[kind].label} of <DefinitionLink id={stored.definition_id} />
        </>
      }
      form={(keys) => (
        <Stack>
          <Form yaml={yaml} keys={keys} edit={editor.edit} columns={columnsOf(definition, before.data)} />
          <DetailsSection editor={editor} />
        </Stack>
      )}
      preview={
        <PreviewSection sample={sample} onSample={setOwnSample} busy={before.busy || after.busy}>
          <Stack>
            <PreviewResult
              label="Before"
              reading={before}
              height="24dvh"
              removed={kind === 'filter' ? removedLines(before.data, after.data) : undefined}
              withProblems={false}
            />
            <PreviewResult label="After" reading={after} height="24dvh" />
          </Stack>
        </PreviewSection>
      }
    />
  );
}
