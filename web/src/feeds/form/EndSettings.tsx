import { Disclosure } from '../../editing/Disclosure';
import { OptionsForm } from '../../options/OptionsForm';
import { asText } from '../../yaml/document';
import { keysOf, like } from './declared';
import type { FeedForm } from './draft';
import type { End } from './feedKeys';
import { FeedSecretInput } from './FeedSecretInput';

// These have inputs of their own, or belong in a definition.
const elsewhere = [
  'name',
  'fields',
  'records',
  'rules',
  'connection',
  'location',
  'table',
  'tables',
  'query',
  'passphrase',
  'on_error',
  'max_rejects',
];

/** The keys of a definition that a feed may state for one end, and those of a feed of files. */
export function EndSettings({ form, end }: { form: FeedForm; end: End }) {
  const { keys, options } = form;
  const isDatabase = keys.isDatabase(end);
  const all = options.definition;
  const ofDatabases = like(all, end === 'source' ? ['query'] : ['allow_shrink']);
  const notOfFiles = like(all, ['query', 'allow_shrink', ...(end === 'source' ? ['partition_by'] : [])]);
  const ofFeed = end === 'source' ? like(options.feed, ['settle']) : like(all, ['allow_shrink']);
  const fitting = isDatabase
    ? ofDatabases
    : [...(end === 'source' ? ofFeed : []), ...all.filter((option) => !notOfFiles.includes(option))];

  // Those of the feed may stand at the top.
  const movable = keysOf(ofFeed);
  const values = { ...keys[end], ...Object.fromEntries(movable.map((key) => [key, keys.anywhere[key]])) };
  const isStated = ({ key }: { key: string }) => values[key] !== undefined;
  const omit = end === 'target' ? [...elsewhere, 'format'] : elsewhere;
  const shown = [...new Set([...fitting, ...[...ofFeed, ...all].filter(isStated)])].filter(
    ({ key }) => !omit.includes(key),
  );

  return (
    <Disclosure label={`More settings of the ${end}`} stated={shown.filter(isStated).length}>
      <OptionsForm
        folded={!isDatabase}
        options={shown}
        values={values}
        format={asText(values.format) || undefined}
        onChange={(key, value) =>
          keys.set({ [key]: value }, movable.includes(key) && isStated({ key }) ? undefined : end)
        }
      />
      {!isDatabase && (
        <FeedSecretInput
          form={form}
          name={`${end}_passphrase`}
          label="OpenPGP passphrase"
          description="Of the private key, or without one, of the files themselves."
        />
      )}
    </Disclosure>
  );
}
