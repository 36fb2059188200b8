// A feed's YAML as its form reads and edits it. The text stays the one source of truth.
import type { Connection } from '../../api/types';
import { splitLocation } from '../../browser/locations';
import { connectionType } from '../../connections/connectionTypes';
import { asMapping, asText, editYaml, type Mapping, readYaml, setIn } from '../../yaml/document';

export type End = 'source' | 'target';
export type FeedKeys = ReturnType<typeof feedKeys>;

const looksLikeDatabase = /^(postgres(ql)?|sqlite):\/\/|\.(db|sqlite3?)$/i;

export function feedKeys(yaml: string, connections: Connection[], onChange?: (yaml: string) => void) {
  const { keys: top, error } = readYaml(yaml);
  const endOf = (end: End): Mapping =>
    typeof top[end] === 'string' ? { location: top[end] } : asMapping(top[end]);
  const groups = { source: endOf('source'), target: endOf('target'), alerts: asMapping(top.alerts) };
  const databases = connections
    .filter(({ type }) => connectionType(type).holds === 'tables')
    .map(({ name }) => name);

  /** Many keys may stand at the top or under an end. One that is stated is changed where it stands. */
  const set = (some: Mapping, group?: keyof typeof groups) =>
    onChange?.(
      editYaml(yaml, (document) => {
        for (const [key, value] of Object.entries(some)) {
          const within =
            group ?? (['source', 'target'] as const).find((end) => !(key in top) && key in groups[end]);
          if (within && typeof document.get(within) === 'string') setIn(document, [within], groups[within]);
          setIn(document, within ? [within, key] : [key], value);
        }
        if (
          group === 'alerts' &&
          Object.values({ ...groups.alerts, ...some }).every((value) => value === undefined)
        ) {
          document.delete('alerts');
        }
      }),
    );

  const isDatabase = (end: End) => {
    const location = asText(groups[end].location);
    const connection = asText(groups[end].connection) || splitLocation(location).connection;
    return databases.includes(connection) || looksLikeDatabase.test(location);
  };
  const anywhere: Mapping = { ...groups.source, ...groups.target, ...top };
  const usualMode = anywhere.primary_key
    ? 'merge'
    : anywhere.watermark || !isDatabase('source')
      ? 'append'
      : '';

  return { error, ...groups, anywhere, set, databases, isDatabase, mode: asText(top.mode) || usualMode };
}

/** Changes that take these keys out. */
export function without(keys: string[]): Mapping {
  return Object.fromEntries(keys.map((key) => [key, undefined]));
}
