import { Autocomplete, TagsInput } from '@mantine/core';
import { IconArrowMerge, IconCopy, IconReplace, IconRowInsertBottom } from '@tabler/icons-react';
import { ChoiceCards } from '../../components/ChoiceCards';
import { OptionsForm } from '../../options/OptionsForm';
import { asList, asText, type Value } from '../../yaml/document';
import { keysOf, like } from './declared';
import { useFields } from './documents';
import type { FeedForm } from './draft';
import { without } from './feedKeys';

const modes = {
  append: { label: 'Append', icon: IconRowInsertBottom, description: 'Each load adds its rows.' },
  merge: { label: 'Merge', icon: IconArrowMerge, description: 'New keys are added, and known ones updated.' },
  replace: { label: 'Replace', icon: IconReplace, description: 'Each load takes the place of all rows.' },
  replicate: {
    label: 'Replicate',
    icon: IconCopy,
    description: 'Tables follow their source, change by change.',
  },
};

/** The declared settings of replication between these two ends, and any others that are stated. */
function replicationOptions({ keys, options }: FeedForm) {
  const [fromDatabase, toDatabase] = [keys.isDatabase('source'), keys.isDatabase('target')];
  const fitting = like(options.replication, [
    fromDatabase ? 'slot' : 'layout',
    ...(toDatabase ? [] : ['changes']),
    ...(fromDatabase && toDatabase ? [] : ['change_suffix']),
  ]);
  return options.replication.filter((option) => fitting.includes(option) || option.key in keys.anywhere);
}

export function ModeSection({ form }: { form: FeedForm }) {
  const { draft, keys, options } = form;
  const { mode, anywhere } = keys;
  const columns = [...new Set(useFields(draft.source_definition).map(({ name }) => name))];
  const ofWatermarks = like(options.feed, ['watermark']);
  const fromDatabase = keys.isDatabase('source');
  const set = (key: string, value: Value | undefined) => keys.set({ [key]: value });

  // What the new mode has no input for is taken out.
  const choose = (next: string) =>
    keys.set({
      mode: next,
      ...without(next === 'replicate' ? [] : keysOf(options.replication)),
      ...without(next === 'replicate' || next === 'replace' ? keysOf(ofWatermarks) : []),
      ...(next === 'replicate' && (fromDatabase ? without(['primary_key']) : { layout: 'replicate' })),
    });

  return (
    <>
      <ChoiceCards label="Mode" columns={2} choices={modes} value={mode || null} onChange={choose} />
      {!(mode === 'replicate' && fromDatabase) && (
        <div className="form-grid">
          <TagsInput
            label="Key"
            withAsterisk={mode === 'merge'}
            description="The output columns by which rows are merged, and the key of a new table."
            splitChars={[]}
            data={columns}
            value={asList(anywhere.primary_key).map(asText)}
            onChange={(names) => set('primary_key', names.length > 0 ? names : undefined)}
          />
          {mode !== 'replace' && mode !== 'replicate' && (
            <Autocomplete
              label="Watermark"
              description="A number, date or time of the source that rises as rows are added or changed. Only newer rows then load."
              data={columns}
              value={asText(anywhere.watermark)}
              onChange={(watermark) => keys.set(watermark ? { watermark } : without(keysOf(ofWatermarks)))}
            />
          )}
        </div>
      )}
      {anywhere.watermark && (
        <OptionsForm options={ofWatermarks} omit={['watermark']} values={anywhere} onChange={set} />
      )}
      {mode === 'replicate' && (
        <OptionsForm folded options={replicationOptions(form)} values={anywhere} onChange={set} />
      )}
    </>
  );
}
