import { Alert, Button, Group, Loader, Stack, Text } from '@mantine/core';
import { IconAlertTriangle, IconCircleCheck } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { hasStatus } from '../api/client';
import type { Sample } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { counted } from '../components/quantities';
import { importYaml, stem } from '../documents/yamlFile';
import { FileDrop, SamplePicker } from '../preview/SamplePicker';
import { readYaml } from '../yaml/document';
import { fieldsOf, formatLabel, formatOf } from './formats';
import { infer } from './infer';

export type Way = 'sample' | 'schema' | 'hand' | 'yaml';

/** What a new definition starts as. */
export interface Start {
  name: string;
  yaml: string;
  sample?: Sample;
  notes?: string[];
  /** Why nothing could be worked out from the sample. */
  unread?: string;
}

export const blank: Start = { name: '', yaml: 'format: delimited\ndelimiter: ","\nheader: true\n' };

const hints = {
  sample: 'CSV, fixed length, JSON, Parquet, Avro or ORC, of up to 1 GiB',
  schema: 'An Avro schema, Frictionless Table Schema, Qlik Replicate .dfm or Informatica schema file',
};

async function startFrom(source: File | Sample, way: Way): Promise<Start> {
  if (source instanceof File) return importYaml(source);
  const name = stem(source.name ?? '');
  if (way === 'schema') return { name, ...(await infer(source)) };
  try {
    return { name, sample: source, ...(await infer(source)) };
  } catch (error) {
    if (!hasStatus(error, 422)) throw error;
    return { name, sample: source, yaml: '', unread: (error as Error).message };
  }
}

interface Props {
  way: Exclude<Way, 'hand'>;
  start: Start | null;
  onChange: (start: Start | null) => void;
}

export function StartingPoint({ way, start, onChange }: Props) {
  const reading = useMutation({ mutationFn: (source: File | Sample) => startFrom(source, way) });
  const read = (source: File | Sample) => reading.mutate(source, { onSuccess: onChange });
  if (start) return <Findings start={start} onReset={() => onChange(null)} />;
  if (reading.isPending) {
    return (
      <Group justify="center" py={64} role="status">
        <Loader size="sm" /> Reading the file…
      </Group>
    );
  }
  return (
    <Stack gap="xs">
      <ErrorAlert error={reading.error} />
      {way === 'yaml' ? (
        <FileDrop
          label="Upload a file"
          hint="Exported from here, or written for the command line"
          onFile={read}
        />
      ) : (
        <SamplePicker hint={hints[way]} onPick={read} />
      )}
    </Stack>
  );
}

function Findings({
  start: { name, sample, yaml, notes = [], unread },
  onReset,
}: {
  start: Start;
  onReset: () => void;
}) {
  const { keys } = readYaml(yaml);
  const fields = fieldsOf(keys);
  const format = formatOf(keys);
  const found = `${format && `${formatLabel(format)}, `}${counted(fields.length, 'field')}`;
  const lines = unread
    ? [unread, 'You can go on, and state its format and encoding beside the preview.']
    : [found, ...notes, ...(yaml.match(/^# NOT CARRIED OVER.*/gm) ?? []).map((line) => line.slice(2))];
  return (
    <Alert
      color={unread ? 'yellow' : 'green'}
      icon={unread ? <IconAlertTriangle /> : <IconCircleCheck />}
      title={sample?.name ?? name}
    >
      {lines.map((line) => (
        <Text key={line} size="sm" className="message">
          {line}
        </Text>
      ))}
      <Button variant="default" size="xs" mt="xs" onClick={onReset}>
        Choose another file
      </Button>
    </Alert>
  );
}
