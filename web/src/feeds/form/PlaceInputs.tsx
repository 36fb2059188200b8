import { Anchor, Button, Group, SegmentedControl, Select, Stack, Textarea, TextInput } from '@mantine/core';
import { IconDatabase, IconFolder, IconFolderSearch, IconUpload } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { FileBrowser } from '../../browser/FileBrowser';
import { joinLocation, splitLocation } from '../../browser/locations';
import { ChoiceCards } from '../../components/ChoiceCards';
import { OptionInput } from '../../options/OptionInput';
import { asText } from '../../yaml/document';
import { named } from './declared';
import { type FeedForm, inbox } from './draft';
import { type End, without } from './feedKeys';

type Kind = 'upload' | 'files' | 'database';

const kinds = {
  source: {
    upload: { label: 'Uploads', icon: IconUpload, description: 'People upload files to the feed by hand.' },
    files: {
      label: 'Files',
      icon: IconFolder,
      description: 'A folder on a disk, in the cloud, on SFTP or in git.',
    },
    database: { label: 'Database', icon: IconDatabase, description: 'A table, many tables or a query.' },
  },
  target: {
    files: {
      label: 'Files',
      icon: IconFolder,
      description: 'A folder of Parquet or text files, or a Delta table.',
    },
    database: {
      label: 'Database',
      icon: IconDatabase,
      description: 'A table, which is made if it is missing.',
    },
  },
};
const locationHints = {
  source: {
    placeholder: 'lake:incoming/',
    description:
      "A folder, a file or a pattern such as /data/in/pay-*.csv. Left empty, it is the definition's path.",
  },
  target: {
    placeholder: 'lake:payroll/',
    description: "A folder ends in /, and is made if it is missing. Left empty, it is the definition's path.",
  },
};
const readings = { table: 'One table', tables: 'Many tables', query: 'A query' };
const readingKeys = Object.keys(readings);
const nowhere = without(['location', 'connection', ...readingKeys]);

interface Props {
  form: FeedForm;
  end: End;
}

/** An input with a button that fills it from the file browser. */
function Browsable({
  form: { projectId, draft, change, keys },
  end,
  children,
}: Props & { children: ReactNode }) {
  const [opened, setOpened] = useState(false);
  const start = joinLocation({ connection: asText(keys[end].connection), path: asText(keys[end].location) });
  const pick = ({ agentId, location }: { agentId: number; location: string }) => {
    const { connection, path } = splitLocation(location);
    change({ agent_id: agentId });
    keys.set(
      {
        ...nowhere,
        ...(keys.databases.includes(connection) ? { connection, table: path || undefined } : { location }),
      },
      end,
    );
  };
  return (
    <Group align="flex-start" gap="xs" wrap="nowrap">
      {children}
      <Button
        variant="default"
        mt={25}
        leftSection={<IconFolderSearch size={16} />}
        onClick={() => setOpened(true)}
      >
        Browse
      </Button>
      <FileBrowser
        opened={opened}
        onClose={() => setOpened(false)}
        projectId={projectId}
        pick="either"
        initial={{ agentId: draft.agent_id, location: start }}
        onPick={pick}
      />
    </Group>
  );
}

function bound({ keys }: FeedForm, end: End, key: string) {
  return {
    flex: 1,
    value: asText(keys[end][key]),
    onChange: (event: { currentTarget: { value: string } }) =>
      keys.set({ [key]: event.currentTarget.value || undefined }, end),
  };
}

function DatabaseInputs({ form, end }: Props) {
  const { keys, options } = form;
  const stated = readingKeys.find((key) => key in keys[end]);
  const [chosen, setChosen] = useState(stated ?? 'table');
  const reading = stated ?? chosen;
  const choose = (key: string) => {
    setChosen(key);
    keys.set(without(readingKeys), end);
  };
  return (
    <>
      {keys[end].location === undefined ? (
        <Select
          label="Connection"
          description={
            keys.databases.length === 0 && (
              <>
                This project has no connection to a database.{' '}
                <Anchor component={Link} to="/connections/new" target="_blank" inherit underline="always">
                  Add one in a new tab
                </Anchor>
              </>
            )
          }
          data={keys.databases}
          value={asText(keys[end].connection) || null}
          onChange={(connection) => keys.set({ connection: connection ?? undefined }, end)}
        />
      ) : (
        <TextInput label="Location" {...bound(form, end, 'location')} />
      )}
      {end === 'source' && (
        <SegmentedControl
          aria-label="What to read"
          data={Object.entries(readings).map(([value, label]) => ({ value, label }))}
          value={reading}
          onChange={choose}
        />
      )}
      {reading === 'table' && (
        <Browsable form={form} end={end}>
          <TextInput
            label="Table"
            placeholder="schema.name"
            description={
              end === 'target' &&
              'Left empty, it is named after the source. Leave it empty for many tables, and to replicate.'
            }
            {...bound(form, end, 'table')}
          />
        </Browsable>
      )}
      {reading === 'tables' &&
        named(options.definition, ['tables']).map((option) => (
          <OptionInput
            key={option.key}
            option={option}
            value={keys[end].tables}
            onChange={(tables) => keys.set({ tables }, end)}
          />
        ))}
      {reading === 'query' && (
        <Textarea
          label="Query"
          description="One SELECT. It cannot write."
          autosize
          minRows={4}
          classNames={{ input: 'mono' }}
          {...bound(form, end, 'query')}
        />
      )}
    </>
  );
}

/** Where a source or a target is. */
export function PlaceInputs({ form, end }: Props) {
  const { keys } = form;
  const { location, connection } = keys[end];
  const [chosen, setChosen] = useState<Kind>(
    readingKeys.some((key) => key in keys[end]) ? 'database' : 'files',
  );
  const ofFiles = end === 'source' && location === inbox ? 'upload' : 'files';
  const kind = keys.isDatabase(end) ? 'database' : (location ?? connection) ? ofFiles : chosen;
  const choose = (next: Kind) => {
    setChosen(next);
    keys.set({ ...nowhere, location: next === 'upload' ? inbox : undefined }, end);
  };
  return (
    <Stack>
      <ChoiceCards<Kind>
        label={end === 'source' ? 'The rows come from' : 'The rows go to'}
        choices={kinds[end]}
        value={kind}
        onChange={choose}
      />
      {kind === 'files' && connection && <TextInput label="Connection" {...bound(form, end, 'connection')} />}
      {kind === 'files' && (
        <Browsable form={form} end={end}>
          <TextInput
            label="Location"
            classNames={{ input: 'mono' }}
            {...locationHints[end]}
            {...bound(form, end, 'location')}
          />
        </Browsable>
      )}
      {kind === 'database' && <DatabaseInputs form={form} end={end} />}
    </Stack>
  );
}
