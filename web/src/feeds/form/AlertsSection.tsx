import { Alert, Checkbox, Group, Switch, TagsInput } from '@mantine/core';
import { IconMailOff } from '@tabler/icons-react';
import { useAll } from '../../api/hooks';
import type { Member } from '../../api/types';
import { IdSelect } from '../../components/IdSelect';
import { Disclosure } from '../../editing/Disclosure';
import { OptionsForm } from '../../options/OptionsForm';
import { useSession } from '../../session/session';
import { asList, asMapping, asText, type Value } from '../../yaml/document';
import { named } from './declared';
import type { FeedForm } from './draft';
import { FeedSecretInput } from './FeedSecretInput';

const events = {
  refusal: 'A file is refused',
  failure: 'A run fails',
  missing: 'A file is late',
  lag: 'Replication lags',
  success: 'Rows are loaded',
};
const usualEvents = Object.keys(events).filter((event) => event !== 'success');

function Expectation({ form: { keys, options } }: { form: FeedForm }) {
  const { expect } = keys.alerts;
  if (Array.isArray(expect)) {
    return (
      <OptionsForm
        options={named(options.alerts, ['expect'])}
        values={keys.alerts}
        onChange={(_, value) => keys.set({ expect: value }, 'alerts')}
      />
    );
  }
  const change = (key: string, value: Value | undefined) => {
    const next = { ...asMapping(expect), [key]: value };
    keys.set({ expect: Object.values(next).some(Boolean) ? next : undefined }, 'alerts');
  };
  return <OptionsForm options={options.expectation} values={asMapping(expect)} onChange={change} />;
}

export function AlertsSection({ form }: { form: FeedForm }) {
  const { projectId, saved, draft, change, keys, options } = form;
  const { user, has_mail } = useSession();
  const members = useAll<Member>(`/projects/${projectId}/members`).data ?? [];
  const candidates = new Map([
    [user.id, user.name],
    ...members.map(({ user_id, name }) => [user_id, name] as const),
  ]);
  if (saved) candidates.set(saved.owner_id, saved.owner);
  const set = (key: string, value: Value | undefined) => keys.set({ [key]: value }, 'alerts');
  const { email, on, expect, include_values } = keys.alerts;
  return (
    <>
      {!has_mail && (
        <Alert color="yellow" icon={<IconMailOff size={18} />}>
          No mail is sent until an administrator sets up a mail server under Settings.
        </Alert>
      )}
      <Switch
        label="Mail the feed's owner"
        checked={draft.mail_owner}
        onChange={(event) => change({ mail_owner: event.currentTarget.checked })}
      />
      <div className="form-grid">
        <IdSelect
          label="Owner"
          searchable
          items={[...candidates].map(([id, name]) => ({ id, name }))}
          value={draft.owner_id}
          onChange={(id) => change({ owner_id: id ?? draft.owner_id })}
        />
        <TagsInput
          label="Also mail"
          placeholder="ops@example.com"
          value={asList(email).map(asText)}
          onChange={(addresses) => set('email', addresses.length > 0 ? addresses : undefined)}
        />
      </div>
      <Checkbox.Group
        label="Send an alert when"
        value={on === undefined ? usualEvents : asList(on).map(asText)}
        onChange={(chosen) => set('on', chosen)}
      >
        <Group mt={6}>
          {Object.entries(events).map(([value, label]) => (
            <Checkbox key={value} value={value} label={label} />
          ))}
        </Group>
      </Checkbox.Group>
      <Disclosure label="Expect a file by a deadline" stated={asList(expect).length}>
        <Expectation form={form} />
      </Disclosure>
      <Disclosure
        label="Webhook and more"
        stated={[saved?.secrets.includes('webhook'), include_values].filter(Boolean).length}
      >
        <FeedSecretInput
          form={form}
          name="webhook"
          label="Webhook"
          description="A URL to which each alert is posted as JSON. It is kept as a secret."
        />
        <OptionsForm
          options={options.alerts}
          omit={['email', 'smtp', 'from', 'webhook', 'on', 'expect']}
          values={keys.alerts}
          onChange={set}
        />
      </Disclosure>
    </>
  );
}
