import { OptionInput } from '../../options/OptionInput';
import { named } from './declared';
import { DefinitionPicker } from './DefinitionPicker';
import type { FeedForm } from './draft';
import { EndSettings } from './EndSettings';
import { PlaceInputs } from './PlaceInputs';

export function TargetSection({ form }: { form: FeedForm }) {
  const { projectId, draft, change, keys, options } = form;
  const hasFormat = !keys.isDatabase('target') || 'format' in keys.target;
  return (
    <>
      <PlaceInputs form={form} end="target" />
      {named(options.definition, hasFormat ? ['format'] : []).map((option) => (
        <OptionInput
          key={option.key}
          option={option}
          placeholder={`the definition's, or ${keys.mode === 'replicate' ? 'delimited' : 'parquet'}`}
          value={keys.target.format}
          onChange={(format) => keys.set({ format }, 'target')}
        />
      ))}
      <DefinitionPicker
        projectId={projectId}
        label="Definition of the target"
        placeholder="None: keep the columns as they come"
        value={draft.target_definition}
        onChange={(next) => change({ target_definition: next })}
      />
      <EndSettings form={form} end="target" />
    </>
  );
}
