import { Anchor, Button, Group, NativeSelect, TextInput } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { IconFolderSearch } from '@tabler/icons-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { useAll } from '../api/hooks';
import type { Connection } from '../api/types';
import { FileBrowser } from '../browser/FileBrowser';
import { joinLocation, splitLocation } from '../browser/locations';
import { Section } from '../components/Section';
import { useProject } from '../session/project';
import { asText, type Edit, type Mapping, setYaml } from '../yaml/document';

const fileSystem = 'File system';

/** The types of connection that each type of store takes. */
const stores: Record<string, string[]> = {
  [fileSystem]: ['local'],
  'Azure Blob folder': ['azure_blob', 'adls'],
  'Amazon S3': ['s3'],
  'HDFS or DBFS': ['hdfs', 'dbfs'],
  SFTP: ['sftp'],
  'Script directory (git)': ['git'],
  Database: ['postgresql', 'sqlite'],
};

export function LocationSection({ keys, edit }: { keys: Mapping; edit: Edit }) {
  const { project } = useProject();
  const connections = useAll<Connection>('/connections', { project: project.id }).data ?? [];
  const [browsing, browser] = useDisclosure();
  const [chosenStore, setChosenStore] = useState(fileSystem);

  const location = asText(keys.location);
  // A git ref can be named only in the location, together with its connection.
  const inLocation = splitLocation(location);
  const connection = asText(keys.connection) || (inLocation.ref && inLocation.connection);
  const type = connections.find(({ name }) => name === connection)?.type ?? '';
  const store = Object.keys(stores).find((each) => stores[each]?.includes(type)) ?? chosenStore;
  const namesOf = (each: string) =>
    connections.filter(({ type }) => stores[each]?.includes(type)).map(({ name }) => name);
  const names = [...new Set([...namesOf(store), connection])].filter(Boolean);

  const place = (name: string, path: string) =>
    edit((text) =>
      setYaml(setYaml(text, ['connection'], name || undefined), ['location'], path || undefined),
    );
  const connect = (name: string) => place(name, inLocation.ref ? inLocation.path : location);

  return (
    <Section title="Location" description="Where such files live. Leave it empty if each feed says so.">
      <div className="form-grid">
        <NativeSelect
          label="Type of store"
          data={Object.keys(stores)}
          value={store}
          onChange={({ currentTarget: { value } }) => {
            setChosenStore(value);
            connect(value === fileSystem ? '' : (namesOf(value)[0] ?? ''));
          }}
        />
        <NativeSelect
          label="Connection"
          data={[{ value: '', label: store === fileSystem ? "The agent's own folders" : 'None' }, ...names]}
          description={
            store !== fileSystem &&
            names.length === 0 && (
              <Anchor component={Link} to="/connections" target="_blank" inherit underline="always">
                Add a connection of this type
              </Anchor>
            )
          }
          value={connection}
          onChange={(event) => connect(event.currentTarget.value)}
        />
      </div>
      <Group align="flex-end" gap="xs" mt="sm">
        <TextInput
          label="Path"
          placeholder={connection ? 'incoming/' : '/data/incoming/'}
          flex={1}
          value={location}
          onChange={(event) => place(asText(keys.connection), event.currentTarget.value)}
        />
        <Button variant="default" leftSection={<IconFolderSearch size={16} />} onClick={browser.open}>
          Browse
        </Button>
        <TextInput
          label="Extension"
          placeholder="csv"
          w={100}
          value={asText(keys.extension)}
          onChange={({ currentTarget: { value } }) =>
            edit((text) => setYaml(text, ['extension'], value || undefined))
          }
        />
      </Group>
      <FileBrowser
        opened={browsing}
        onClose={browser.close}
        projectId={project.id}
        pick="folder"
        initial={{
          location: joinLocation({
            connection: asText(keys.connection),
            path: location.replace(/[^/:]$/, '$&/'),
          }),
        }}
        onPick={(picked) => {
          const parts = splitLocation(picked.location);
          if (parts.ref) place('', picked.location);
          else place(parts.connection, parts.path);
        }}
      />
    </Section>
  );
}
