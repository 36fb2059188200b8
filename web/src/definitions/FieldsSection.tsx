import { Button, Drawer, Group, NativeSelect, Text } from '@mantine/core';
import { useCallbackRef } from '@mantine/hooks';
import { IconPlus, IconSparkles } from '@tabler/icons-react';
import { useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { useAction } from '../api/hooks';
import type { Options, Sample } from '../api/types';
import { confirm } from '../components/confirm';
import { Section } from '../components/Section';
import { OptionsForm } from '../options/OptionsForm';
import {
  asText,
  type Edit,
  editYaml,
  type Mapping,
  moveYaml,
  overlayYaml,
  setIn,
  setYaml,
} from '../yaml/document';
import { FieldRow } from './FieldRow';
import classes from './fields.module.css';
import { formatOf, freeName, recordsOf } from './formats';
import { infer } from './infer';
import type { Layout } from './layout';

interface Props {
  keys: Mapping;
  edit: Edit;
  options: Options;
  sample: Sample | null;
  layout: Layout;
  onRecord: (index: number) => void;
}

export function FieldsSection({
  keys,
  edit,
  options,
  sample,
  layout: { path, fields, record },
  onRecord,
}: Props) {
  const format = formatOf(keys);
  const fixed = format === 'fixed';
  const rows = useRef<HTMLTableSectionElement>(null);
  const [opened, setOpened] = useState<number | null>(null);
  const openedField = opened === null ? undefined : fields[opened];

  const change = useCallbackRef((index: number, changes: Mapping) =>
    edit((text) =>
      editYaml(text, (document) => {
        for (const [key, value] of Object.entries(changes)) setIn(document, [...path, index, key], value);
      }),
    ),
  );
  const move = useCallbackRef((from: number, to: number) => edit((text) => moveYaml(text, path, from, to)));
  const remove = useCallbackRef((index: number) =>
    edit((text) => setYaml(text, fields.length > 1 ? [...path, index] : path, undefined)),
  );
  const add = useCallbackRef(() => {
    const field = { name: freeName(fields, fields.length + 1), ...(fixed && { length: '10' }) };
    flushSync(() => edit((text) => setYaml(text, [...path, fields.length], field)));
    const name = rows.current?.lastElementChild?.querySelector('input');
    name?.focus();
    name?.select();
  });

  const detect = useAction((from: Sample) => infer(from, keys), {
    done: 'The fields are filled in from the sample.',
    onSuccess: ({ yaml }) => edit((text) => overlayYaml(text, yaml)),
  });
  const askToDetect = (from: Sample) =>
    confirm({
      title: 'Detect the fields again?',
      message: 'What the sample shows takes the place of the present fields and their checks.',
      action: 'Replace fields',
      onConfirm: () => detect.mutate(from),
    });

  return (
    <Section
      title="Fields"
      actions={
        sample &&
        !record && (
          <Button
            variant="subtle"
            size="compact-sm"
            leftSection={<IconSparkles size={15} />}
            loading={detect.isPending}
            onClick={() => (fields.length > 0 ? askToDetect(sample) : detect.mutate(sample))}
          >
            Detect from sample
          </Button>
        )
      }
    >
      {record && (
        <NativeSelect
          label="Record type"
          mb="sm"
          data={recordsOf(keys).map(({ name }, index) => ({ value: String(index), label: asText(name) }))}
          value={record.index}
          onChange={(event) => onRecord(Number(event.currentTarget.value))}
        />
      )}
      {fields.length === 0 ? (
        <Text size="sm" c="dimmed">
          {fixed
            ? 'Add each field with its length, or give a sample and click where its fields end.'
            : 'With none, every column is taken and its type is worked out.'}
        </Text>
      ) : (
        <table className={classes.fields}>
          <thead>
            <tr>
              <td />
              <th>Name</th>
              <th>Type</th>
              <th>Pattern</th>
              {fixed && <th>Length</th>}
              <th>Mandatory</th>
              <td />
            </tr>
          </thead>
          <tbody ref={rows}>
            {fields.map((field, index) => (
              <FieldRow
                key={index}
                field={field}
                index={index}
                count={fields.length}
                fixed={fixed}
                onChange={change}
                onMove={move}
                onRemove={remove}
                onOpen={setOpened}
                onAdd={add}
              />
            ))}
          </tbody>
        </table>
      )}
      <Group mt="sm">
        <Button variant="light" size="xs" leftSection={<IconPlus size={15} />} onClick={add}>
          Add field
        </Button>
      </Group>
      <Drawer
        opened={openedField !== undefined}
        onClose={() => setOpened(null)}
        position="left"
        size={560}
        overlayProps={{ backgroundOpacity: 0.15 }}
        title={`Field ${asText(openedField?.name)}`}
      >
        {opened !== null && openedField && (
          <OptionsForm
            headed
            options={options.field}
            format={format}
            values={openedField}
            onChange={(key, value) => change(opened, { [key]: value })}
          />
        )}
      </Drawer>
    </Section>
  );
}
