import { Textarea, type TextareaProps } from '@mantine/core';
import { useState } from 'react';
import { inlineYaml, parseValue, type Value } from '../yaml/document';

interface Props extends Omit<TextareaProps, 'value' | 'onChange'> {
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
}

/** A list or mapping, typed as YAML. What does not parse stays in the input until it does. */
export function NestedInput({ value, onChange, ...props }: Props) {
  const [typed, setTyped] = useState<{ text: string; error?: string } | null>(null);
  const type = (text: string) => {
    try {
      onChange(parseValue(text));
      setTyped({ text });
    } catch {
      setTyped({ text, error: 'This is not valid YAML yet, so it has not been applied.' });
    }
  };
  return (
    <Textarea
      {...props}
      autosize
      classNames={{ input: 'mono' }}
      error={typed?.error}
      value={typed?.text ?? (value === undefined ? '' : inlineYaml(value))}
      onChange={(event) => type(event.currentTarget.value)}
      onBlur={() => setTyped(typed?.error ? typed : null)}
    />
  );
}
