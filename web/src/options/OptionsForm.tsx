import { Accordion, Badge, Divider, Group } from '@mantine/core';
import type { Keys, Option } from '../api/types';
import type { Value } from '../yaml/document';
import { OptionInput } from './OptionInput';

interface Props {
  options: Option[];
  values: Keys;
  onChange: (key: string, value: Value | undefined) => void;
  /** A format, or a type of connection. Keys that it lacks are shown only while they are set. */
  format?: string;
  /** Keys that the caller has its own inputs for. */
  omit?: string[];
  /** Whether each topic is folded under its heading. */
  folded?: boolean;
  /** Whether each topic has a heading, and stays open. */
  headed?: boolean;
}

/** Inputs for declared options. */
export function OptionsForm({ options, values, onChange, format, omit = [], folded, headed }: Props) {
  const isSet = ({ key }: Option) => values[key] !== undefined;
  const applies = ({ formats }: Option) => !format || formats.length === 0 || formats.includes(format);
  const shown = options.filter((option) => !omit.includes(option.key) && (applies(option) || isSet(option)));
  const inputs = (some: Option[]) => (
    <div className="form-grid">
      {some.map((option) => (
        <OptionInput
          key={option.key}
          option={option}
          value={values[option.key]}
          onChange={(value) => onChange(option.key, value)}
        />
      ))}
    </div>
  );
  const topics = [...Map.groupBy(shown, ({ topic }) => topic)];
  if (headed) {
    return topics.map(([topic, some], index) => (
      <section key={topic} aria-label={topic}>
        {index > 0 && <Divider label={topic} labelPosition="left" mt="lg" mb="xs" fw={600} />}
        {inputs(some)}
      </section>
    ));
  }
  if (!folded) return inputs(shown);
  return (
    <Accordion multiple variant="contained" keepMounted={false}>
      {topics.map(([topic, some]) => (
        <Accordion.Item key={topic} value={topic.replaceAll(' ', '-')}>
          <Accordion.Control>
            <Group gap="xs" fz="sm" fw={500} component="span">
              {topic}
              {some.some(isSet) && <Badge component="span">{some.filter(isSet).length} set</Badge>}
            </Group>
          </Accordion.Control>
          <Accordion.Panel>{inputs(some)}</Accordion.Panel>
        </Accordion.Item>
      ))}
    </Accordion>
  );
}
