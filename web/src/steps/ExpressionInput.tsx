import { Group, SegmentedControl, Textarea } from '@mantine/core';
import { type ReactNode, useState } from 'react';

interface Props {
  value: string;
  onChange: (expression: string) => void;
  /** Beside the switch. */
  heading: ReactNode;
  /** Undefined where they cannot show the expression. */
  pickers: ReactNode;
}

/** An expression, built with pickers or typed. */
export function ExpressionInput({ value, onChange, heading, pickers }: Props) {
  const [typing, setTyping] = useState(false);
  const typed = typing || !pickers;
  return (
    <>
      <Group gap="xs" wrap="nowrap">
        <Group gap="xs" flex={1} fz="sm" fw={500}>
          {heading}
        </Group>
        <SegmentedControl
          size="xs"
          aria-label="How it is written"
          data={[{ value: 'Pick', label: 'Pick', disabled: !pickers }, 'Type']}
          value={typed ? 'Type' : 'Pick'}
          onChange={(way) => setTyping(way === 'Type')}
        />
      </Group>
      {typed ? (
        <Textarea
          aria-label="Expression"
          description={`As in SQL: text stands in 'single quotes', and a name with spaces in "double quotes".`}
          autosize
          minRows={2}
          spellCheck={false}
          classNames={{ input: 'mono' }}
          value={value}
          onFocus={() => setTyping(true)}
          onChange={(event) => onChange(event.currentTarget.value)}
        />
      ) : (
        pickers
      )}
    </>
  );
}
