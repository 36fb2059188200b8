import { Autocomplete, NativeSelect, Text, TextInput } from '@mantine/core';
import { useState } from 'react';
import type { Option } from '../api/types';
import { Section } from '../components/Section';
import { spell, unspell } from '../options/spelling';
import { asText, type Edit, editYaml, type Mapping, setIn } from '../yaml/document';
import classes from './fields.module.css';
import { formatLabel, formatOf, isYes } from './formats';

const encodings = [
  'utf-8',
  'utf-8-sig',
  'utf-16',
  'utf-16le',
  'utf-16be',
  'utf-32',
  'ascii',
  'iso-8859-1',
  'windows-1252',
  'shift_jis',
  'ibm037',
];

const delimiters = [
  { value: '', label: 'Detect' },
  { value: ',', label: 'Comma ,' },
  { value: ';', label: 'Semicolon ;' },
  { value: 'tab', label: 'Tab' },
  { value: '|', label: 'Pipe |' },
  { value: 'space', label: 'Space' },
];

const headers = [
  { value: '', label: 'Detect' },
  { value: 'true', label: 'Yes' },
  { value: 'false', label: 'No' },
];

type SetKeys = (changes: Record<string, string>) => void;

export function FormatSection({ keys, edit, options }: { keys: Mapping; edit: Edit; options: Option[] }) {
  const format = formatOf(keys);
  const delimiter = asText(keys.delimiter);
  const isHex = format === 'delimited' && delimiter.startsWith('0x');
  const declared = (key: string) => options.find((option) => option.key === key);
  const has = (key: string) => !format || declared(key)?.formats.includes(format);
  const formats = (declared('format')?.choices ?? []).flatMap((each) =>
    each === 'delimited' ? [each, 'hex'] : each,
  );

  const set: SetKeys = (changes) =>
    edit((text) =>
      editYaml(text, (document) => {
        for (const [key, value] of Object.entries(changes)) setIn(document, [key], value || undefined);
      }),
    );
  const setFormat = (chosen: string) => {
    if (chosen === 'hex') set({ format: 'delimited', delimiter: '0x1F' });
    else if (chosen === 'delimited') set({ format: chosen, delimiter: isHex ? ',' : delimiter });
    else set({ format: chosen, delimiter: '', ...(chosen && { header: '' }) });
  };

  return (
    <Section title="Format">
      <div className={classes.format}>
        <NativeSelect
          label="File format"
          data={[...new Set([...formats, '', format])].map((value) => ({ value, label: formatLabel(value) }))}
          value={isHex ? 'hex' : format}
          onChange={(event) => setFormat(event.currentTarget.value)}
        />
        {has('delimiter') && (
          <DelimiterInput key={String(isHex)} delimiter={delimiter} isHex={isHex} set={set} />
        )}
        {has('encoding') && (
          <Autocomplete
            label="Encoding"
            placeholder="utf-8"
            data={encodings}
            value={asText(keys.encoding)}
            onChange={(encoding) => set({ encoding })}
          />
        )}
        {has('header') && (
          <NativeSelect
            label="Header row"
            data={format === 'fixed' ? headers.slice(1) : headers}
            value={keys.header || format === 'fixed' ? String(isYes(keys.header)) : ''}
            onChange={(event) => set({ header: event.currentTarget.value })}
          />
        )}
      </div>
    </Section>
  );
}

function DelimiterInput({ delimiter, isHex, set }: { delimiter: string; isHex: boolean; set: SetKeys }) {
  const [typing, setTyping] = useState(false);
  if (isHex) {
    return (
      <TextInput
        label="Delimiter bytes"
        leftSection={
          <Text className="mono" c="dimmed">
            0x
          </Text>
        }
        classNames={{ input: 'mono' }}
        value={delimiter.slice(2)}
        onChange={(event) => set({ delimiter: `0x${event.currentTarget.value.replace(/^0x|\s/gi, '')}` })}
      />
    );
  }
  const named = { '\t': 'tab', ' ': 'space' }[delimiter] ?? delimiter;
  const isOther = typing || !delimiters.some(({ value }) => value === named);
  return (
    <>
      <NativeSelect
        label="Delimiter"
        data={[...delimiters, { value: 'other', label: 'Other' }]}
        value={isOther ? 'other' : named}
        onChange={({ currentTarget: { value } }) => {
          setTyping(value === 'other');
          if (value !== 'other') set({ delimiter: value });
        }}
      />
      {isOther && (
        <TextInput
          label="Other delimiter"
          classNames={{ input: 'mono' }}
          value={delimiter && spell(delimiter)}
          onFocus={() => setTyping(true)}
          onChange={(event) => set({ delimiter: unspell(event.currentTarget.value) })}
        />
      )}
    </>
  );
}
