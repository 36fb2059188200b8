import { Autocomplete, PasswordInput, Select, TagsInput, TextInput } from '@mantine/core';
import type { Option } from '../api/types';
import { asList, asText, type Value } from '../yaml/document';
import { NestedInput } from './NestedInput';
import { labelOf, spell, unspell, withoutLinks } from './spelling';

const flags = [
  { value: 'true', label: 'Yes' },
  { value: 'false', label: 'No' },
];

function Meaning({ markdown }: { markdown: string }) {
  return withoutLinks(markdown)
    .split('`')
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export interface OptionInputProps {
  option: Option;
  value: unknown;
  /** Undefined leaves the key out. */
  onChange: (value: Value | undefined) => void;
  label?: string;
  placeholder?: string;
}

/** The input that an option's declaration calls for. */
export function OptionInput({ option, value, onChange, label, placeholder }: OptionInputProps) {
  const required = option.left_out === 'required';
  const leftOut = flags.find((flag) => `\`${flag.value}\`` === option.left_out)?.label ?? option.left_out;
  const shared = {
    label: label ?? labelOf(option.key),
    description: <Meaning markdown={option.meaning} />,
    placeholder: placeholder ?? (required ? '' : withoutLinks(leftOut).replaceAll('`', '')),
    withAsterisk: required,
  };
  const text = value === undefined || value === null ? '' : spell(asText(value));
  const type = (typed: string) => onChange(typed === '' ? undefined : unspell(typed));
  const holdsCollection = asList(value).some((item) => typeof item === 'object');

  if (option.takes === 'nested' || holdsCollection) {
    return <NestedInput {...shared} value={value as Value | undefined} onChange={onChange} />;
  }
  if (option.secret) {
    return (
      <PasswordInput
        {...shared}
        autoComplete="new-password"
        value={text}
        onChange={(event) => type(event.currentTarget.value)}
      />
    );
  }
  switch (option.takes) {
    case 'flag':
    case 'choice': {
      const known =
        option.takes === 'flag' ? flags : option.choices.map((each) => ({ value: each, label: each }));
      const stated = text && !known.some((each) => each.value === text) ? [{ value: text, label: text }] : [];
      return (
        <Select
          {...shared}
          clearable
          data={[...known, ...stated]}
          value={text || null}
          onChange={(chosen) => onChange(chosen ?? undefined)}
        />
      );
    }
    case 'text_list':
      return (
        <TagsInput
          {...shared}
          splitChars={[]}
          allowDuplicates
          value={asList(value).map((item) => spell(asText(item)))}
          onChange={(items) => onChange(items.length > 0 ? items.map(unspell) : undefined)}
        />
      );
    default:
      return option.choices.length > 0 ? (
        <Autocomplete {...shared} data={option.choices} value={text} onChange={type} />
      ) : (
        <TextInput
          {...shared}
          inputMode={option.takes === 'number' ? 'numeric' : undefined}
          value={text}
          onChange={(event) => type(event.currentTarget.value)}
        />
      );
  }
}
