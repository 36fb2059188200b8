import { Anchor, Breadcrumbs, Button, Group, Modal, Select, Stack, TextInput } from '@mantine/core';
import { IconFolderOff, IconGitBranch, IconSearch } from '@tabler/icons-react';
import { useRef, useState } from 'react';
import { AgentSelect, builtInAgent } from '../agents/AgentSelect';
import { useAll } from '../api/hooks';
import type { Connection } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { Form } from '../components/Form';
import { Loaded } from '../components/Loaded';
import { connectionType } from '../connections/connectionTypes';
import { Entries, type Entry } from './Entries';
import classes from './FileBrowser.module.css';
import { folderOf, foldersBelow, joinLocation, splitLocation } from './locations';
import { useListing } from './useListing';

interface Props {
  opened: boolean;
  onClose: () => void;
  projectId: number;
  /** A table counts as a file. */
  pick: 'file' | 'folder' | 'either';
  initial?: { agentId?: number; location?: string };
  onPick: (picked: { agentId: number; location: string }) => void;
}

const titles = {
  file: 'Choose a file or table',
  folder: 'Choose a folder',
  either: 'Choose a folder or file',
};
// No connection can have this name.
const ownFolders = '/';

/** Picks a path on any store, or a table, as an agent sees it. */
export function FileBrowser(props: Props) {
  return (
    <Modal opened={props.opened} onClose={props.onClose} title={titles[props.pick]} size={760}>
      <Browsing {...props} />
    </Modal>
  );
}

function Browsing({ projectId, pick, initial, onPick, onClose }: Props) {
  const [agentId, setAgentId] = useState(initial?.agentId ?? builtInAgent);
  const [selected, setSelected] = useState(initial?.location ?? '');
  const [folder, setFolder] = useState(folderOf(selected));
  const { connection, ref } = splitLocation(folder);
  const [typedRef, setTypedRef] = useState(ref);
  const [filter, setFilter] = useState('');
  const list = useRef<HTMLDivElement>(null);

  const connections = useAll<Connection>('/connections', { project: projectId }).data ?? [];
  const listing = useListing(projectId, agentId, folder);
  const allowed = useListing(projectId, agentId, '', !connection).data?.entries ?? [];
  const isGit = connections.some(({ name, type }) => name === connection && type === 'git');

  const root = { name: connection || 'Allowed folders', location: joinLocation({ connection, ref }) };
  const top = connection ? undefined : allowed.find(({ location }) => folder.startsWith(location));
  const trail = [root, ...(top ? [top] : []), ...foldersBelow((top ?? root).location, folder)];

  const open = (location: string) => {
    setFolder(location);
    setSelected(location);
    setTypedRef(splitLocation(location).ref);
    setFilter('');
  };
  const choose = ({ kind, location }: Entry) => {
    if (kind !== 'folder') {
      setSelected(location);
      return;
    }
    open(location);
    // The button that had the focus is about to go.
    list.current?.focus();
  };
  const openRef = () => {
    if (typedRef.trim() !== ref) open(joinLocation({ connection, ref: typedRef.trim() }));
  };
  const submit = () => {
    onPick({ agentId, location: selected });
    onClose();
  };

  return (
    <Form onSubmit={submit}>
      <Stack gap="sm">
        <TextInput
          label="Selected path"
          placeholder="Choose below, or type it"
          classNames={{ input: 'mono' }}
          value={selected}
          onChange={(event) => setSelected(event.currentTarget.value)}
        />
        <Group grow align="flex-start">
          <AgentSelect value={agentId} onChange={setAgentId} />
          <Select
            label="Connection"
            data={[
              { value: ownFolders, label: "The agent's own folders" },
              ...connections
                .filter(({ type }) => connectionType(type).holds !== 'mail')
                .map(({ name }) => name),
            ]}
            value={connection || ownFolders}
            onChange={(name) => open(name && name !== ownFolders ? joinLocation({ connection: name }) : '')}
          />
          {isGit && (
            <TextInput
              label="Branch, tag or commit"
              placeholder="the connection's"
              leftSection={<IconGitBranch size={16} />}
              value={typedRef}
              onChange={(event) => setTypedRef(event.currentTarget.value)}
              onBlur={openRef}
              onKeyDown={(event) => {
                if (event.key !== 'Enter') return;
                event.preventDefault();
                openRef();
              }}
            />
          )}
        </Group>
        <Group justify="space-between" wrap="nowrap" mt={4}>
          <Breadcrumbs separatorMargin={6} separator="›" style={{ flexWrap: 'wrap', rowGap: 6 }}>
            {trail.map(({ name, location }) => (
              <Anchor
                key={location}
                component="button"
                type="button"
                size="sm"
                onClick={() => open(location)}
              >
                {name}
              </Anchor>
            ))}
          </Breadcrumbs>
          <TextInput
            aria-label="Filter by name"
            placeholder="Filter"
            size="xs"
            flex="0 0 170px"
            leftSection={<IconSearch size={14} />}
            value={filter}
            onChange={(event) => setFilter(event.currentTarget.value)}
          />
        </Group>
        <div className={classes.entries} ref={list} tabIndex={-1} role="group" aria-label="Contents">
          <Loaded query={listing}>
            {(found) =>
              folder === '' && found.entries.length === 0 ? (
                <EmptyState icon={IconFolderOff} title="This agent may use no folder yet">
                  An administrator allows folders on the page Agents.
                </EmptyState>
              ) : (
                <Entries
                  listing={found}
                  filter={filter}
                  selected={selected}
                  foldersOnly={pick === 'folder'}
                  onChoose={choose}
                />
              )
            }
          </Loaded>
        </div>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={onClose}>
            Cancel
          </Button>
          <Button
            type="submit"
            disabled={selected === '' || (pick === 'file' && selected === folderOf(selected))}
          >
            Use this path
          </Button>
        </Group>
      </Stack>
    </Form>
  );
}
