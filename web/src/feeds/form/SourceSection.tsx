import { AgentSelect } from '../../agents/AgentSelect';
import { NameInputs } from '../../editing/NameInputs';
import type { FeedForm } from './draft';
import { EndSettings } from './EndSettings';
import { PlaceInputs } from './PlaceInputs';

export function SourceSection({ form }: { form: FeedForm }) {
  const { draft, change } = form;
  return (
    <>
      <div className="form-grid">
        <NameInputs value={draft} onChange={change} />
      </div>
      <PlaceInputs form={form} end="source" />
      <AgentSelect
        description="It must reach both the source and the target."
        value={draft.agent_id}
        onChange={(id) => change({ agent_id: id })}
      />
      <EndSettings form={form} end="source" />
    </>
  );
}
