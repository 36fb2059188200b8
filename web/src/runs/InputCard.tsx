import { Badge, Button, Code, Stack, Text } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { apiUrl } from '../api/client';
import type { Problem, RunInput } from '../api/types';
import { Dimmed, ListTable } from '../components/ListTable';
import { counted, formatCount } from '../components/quantities';
import { Section } from '../components/Section';
import { StatusBadge } from './status';

const severityColours = { error: 'red', warning: 'yellow', info: 'blue' };

function Problems({ problems }: { problems: Problem[] }) {
  return (
    <ListTable
      label="Problems"
      rows={problems}
      rowKey={(_, index) => index}
      columns={[
        {
          title: 'Line',
          width: 80,
          cell: ({ line }) => (line > 0 ? line : <Dimmed>File</Dimmed>),
        },
        {
          title: 'Field',
          cell: ({ field }) =>
            field === null ? (
              <Dimmed />
            ) : (
              <Text span size="sm" fw={600} className="message">
                {field}
              </Text>
            ),
        },
        {
          title: 'Value',
          cell: ({ value }) => (value ? <Code className="message">{value}</Code> : <Dimmed />),
        },
        { title: 'Problem', cell: ({ message }) => <span className="message">{message}</span> },
        {
          title: 'Check',
          cell: ({ code, severity }) => (
            <Badge color={severityColours[severity]} miw="max-content">
              {severity === 'error' ? code : `${code} (${severity})`}
            </Badge>
          ),
        },
      ]}
    />
  );
}

/** A file or table of a run, with what was wrong in it. */
export function InputCard({ runId, input }: { runId: number; input: RunInput }) {
  const download = (what: string, label: string) => (
    <Button
      component="a"
      href={apiUrl(`/runs/${runId}/inputs/${input.number}/${what}`)}
      download
      variant="default"
      size="xs"
      leftSection={<IconDownload size={14} />}
    >
      {label}
    </Button>
  );
  const [name = input.file, folder] = input.file.split('/').filter(Boolean).toReversed();
  const remarks = [input.message, ...input.notes].filter(Boolean);
  const written = `${formatCount(input.rows_written)} written${input.target && ` to ${input.target}`}`;
  return (
    <Section
      title={name}
      description={
        <span title={input.file}>
          {counted(input.rows_read, 'row')} read{folder && ` in ${folder}/`},{' '}
          {formatCount(input.rows_rejected)} rejected, {written}
        </span>
      }
      actions={
        <>
          <StatusBadge status={input.status} />
          {input.has_rejects && download('rejects', 'Rejected rows')}
          {input.has_reasons && download('reasons', 'Reasons')}
        </>
      }
    >
      <Stack gap="xs">
        {remarks.map((remark, index) => (
          <Text key={index} size="sm" className="message">
            {remark}
          </Text>
        ))}
        {input.problems.length > 0 && <Problems problems={input.problems} />}
      </Stack>
    </Section>
  );
}
