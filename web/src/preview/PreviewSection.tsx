import { Button, Loader, Text } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import type { Sample } from '../api/types';
import { Section } from '../components/Section';
import { useProject } from '../session/project';
import { SamplePicker } from './SamplePicker';

interface Props {
  sample: Sample | null;
  onSample: (sample: Sample) => void;
  busy: boolean;
  children: ReactNode;
}

/** The card of a preview, which first asks for a sample. */
export function PreviewSection({ sample, onSample, busy, children }: Props) {
  const [changing, setChanging] = useState(false);
  if (!useProject().may('contributor')) {
    return (
      <Section title="Preview">
        <Text size="sm" c="dimmed">
          Only contributors and owners see the rows of a sample.
        </Text>
      </Section>
    );
  }
  const pick = (picked: Sample) => {
    setChanging(false);
    onSample(picked);
  };
  return (
    <Section
      title="Preview"
      description={
        sample ? (
          <span className="message">{sample.name ?? sample.location}</span>
        ) : (
          'See how a real file is read, as you type.'
        )
      }
      actions={
        sample && (
          <>
            {busy && <Loader size="xs" />}
            <Button variant="default" size="xs" onClick={() => setChanging(!changing)}>
              {changing ? 'Keep this sample' : 'Change sample'}
            </Button>
          </>
        )
      }
    >
      {sample && !changing ? (
        <div aria-busy={busy}>{children}</div>
      ) : (
        <SamplePicker hint="Only its first rows are read." onPick={pick} />
      )}
    </Section>
  );
}
