import { YamlEditor } from '../../yaml/YamlEditor';
import type { FeedForm } from './draft';
import { FeedCheck } from './FeedCheck';

export function YamlSection({ form }: { form: FeedForm }) {
  return (
    <>
      <YamlEditor
        label="The feed as YAML"
        value={form.draft.yaml}
        onChange={(yaml) => form.change({ yaml })}
      />
      <FeedCheck form={form} />
    </>
  );
}
