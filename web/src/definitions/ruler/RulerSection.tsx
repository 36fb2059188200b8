import { Skeleton } from '@mantine/core';
import type { Sample } from '../../api/types';
import { ErrorAlert } from '../../components/ErrorAlert';
import { Section } from '../../components/Section';
import { useReading } from '../../preview/usePreview';
import { asText, type Edit, type Mapping } from '../../yaml/document';
import type { Layout } from '../layout';
import { cellsOf } from './cells';
import { Ruler } from './Ruler';
import { addBoundary, moveBoundary, removeBoundary, spansOf } from './spans';

const shownLines = 6;

export function RulerSection({
  keys,
  edit,
  sample,
  layout,
}: {
  keys: Mapping;
  edit: Edit;
  sample: Sample;
  layout: Layout;
}) {
  const encoding = asText(keys.encoding) || undefined;
  const { data, error } = useReading<{ lines: string[] }>('/lines', sample, { encoding });
  const prefix = asText(layout.record?.keys.starts_with);
  const lines = (data?.lines ?? [])
    .filter((line) => line !== '' && line.startsWith(prefix))
    .slice(0, shownLines)
    .map((line) => cellsOf(line, keys.length_unit === 'bytes' ? (encoding ?? 'utf-8') : undefined));
  const lineWidth = Math.max(0, ...lines.map((cells) => cells.reduce((sum, { width }) => sum + width, 0)));
  return (
    <Section
      title="Ruler"
      description="Click between two characters to add a boundary. Drag it or use the arrow keys to move it; double-click or press Delete to remove it."
    >
      <ErrorAlert error={error} />
      {!error && !data && <Skeleton height={170} />}
      {!error && data && (
        <Ruler
          lines={lines}
          lineWidth={lineWidth}
          spans={spansOf(layout.fields)}
          onAdd={(at) => edit((text) => addBoundary(text, layout, at, lineWidth))}
          onMove={(index, end) => edit((text) => moveBoundary(text, layout, index, end))}
          onRemove={(index) => edit((text) => removeBoundary(text, layout, index))}
        />
      )}
    </Section>
  );
}
