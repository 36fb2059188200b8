import { Divider, Stack } from '@mantine/core';
import type { Option } from '../api/types';
import { SecretInput } from '../components/SecretInput';
import { Disclosure } from '../editing/Disclosure';
import { OptionInput } from '../options/OptionInput';
import { labelOf } from '../options/spelling';
import { asText } from '../yaml/document';
import { appliesTo, connectionType } from './connectionTypes';
import type { ConnectionDraft } from './draft';

interface Props {
  options: Option[];
  draft: ConnectionDraft;
  storedSecrets: string[];
  onChange: (some: Partial<ConnectionDraft>) => void;
}

const aboutStrings =
  'As in AccountName=acme;FileSystem=raw;AccountKey=…;ParquetDateTimeDataType=UTC; Those of Loome Integrate and the Azure portal work as they are. What is stated above wins. The whole string is kept as a secret.';

// The declaration speaks of connections.yaml, which the console has none of.
const onTheAgent = {
  left_out: 'required',
  meaning: "A full path on the agent's machine, within its allowed folders.",
};

/** The inputs of a connection's type. */
export function ConnectionKeys({ options, draft, storedSecrets, onChange }: Props) {
  const type = asText(draft.keys.type);
  const { main } = connectionType(type);
  const isSet = ({ key }: Option) =>
    (draft.keys[key] ?? draft.secrets[key]) !== undefined || storedSecrets.includes(key);
  const named = (keys: string[]) => keys.flatMap((key) => options.filter((option) => option.key === key));
  const others = options.filter(
    (option) =>
      ![...main, 'type', 'string'].includes(option.key) && (appliesTo(type, option) || isSet(option)),
  );

  const input = (option: Option) =>
    option.secret ? (
      <SecretInput
        key={option.key}
        label={option.key === 'string' ? 'Connection string' : labelOf(option.key)}
        description={option.key === 'string' ? aboutStrings : undefined}
        stored={storedSecrets.includes(option.key)}
        value={draft.secrets[option.key]}
        onChange={(secret) => onChange({ secrets: { ...draft.secrets, [option.key]: secret } })}
      />
    ) : (
      <OptionInput
        key={option.key}
        option={option.key === 'path' && main.includes('path') ? { ...option, ...onTheAgent } : option}
        value={draft.keys[option.key]}
        onChange={(value) => onChange({ keys: { ...draft.keys, [option.key]: value } })}
      />
    );

  return (
    <Stack>
      <div className="form-grid">{named(main).map(input)}</div>
      {others.length > 0 && (
        <Disclosure label="More settings" stated={others.filter(isSet).length}>
          <div className="form-grid">{others.map(input)}</div>
        </Disclosure>
      )}
      <Divider label="or paste them all at once" />
      {named(['string']).map(input)}
    </Stack>
  );
}
