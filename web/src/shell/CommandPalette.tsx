import { useMantineColorScheme } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Spotlight, type SpotlightActionData } from '@mantine/spotlight';
import { type Icon, IconContrast, IconFolders, IconPlus, IconSearch, IconUser } from '@tabler/icons-react';
import { useQueries } from '@tanstack/react-query';
import { type KeyboardEvent, useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import type { Page } from '../api/types';
import { isAtLeast, useProjects } from '../session/project';
import { projectSections } from './sections';
import { useSections } from './useSections';

const searched = projectSections.filter(({ path }) =>
  ['/definitions', '/steps', '/feeds', '/jobs'].includes(path),
);

function action(id: string, label: string, Picture: Icon, onClick: () => void): SpotlightActionData {
  return { id, label, onClick, leftSection: <Picture size={18} stroke={1.7} /> };
}

/** Spotlight selects the first action as one types, and so misses those that arrive from the server later. */
function openFirst({ key, currentTarget }: KeyboardEvent) {
  const palette = currentTarget.closest('[role=dialog]');
  if (key !== 'Enter' || palette?.querySelector('[data-selected]')) return;
  palette?.querySelector<HTMLElement>('[data-action]')?.click();
}

export function CommandPalette() {
  const navigate = useNavigate();
  const { toggleColorScheme } = useMantineColorScheme();
  const { projects, current, choose } = useProjects();
  const { ofProject, ofWorkspace } = useSections();
  const [typed, setTyped] = useState('');
  const [q] = useDebouncedValue(typed.trim(), 150);
  const query = { q, project: current?.id, limit: 5 };
  const found = useQueries({
    queries: searched.map(({ path }) => ({
      queryKey: [path, query],
      queryFn: () => api.get<Page<{ id: number; name: string }>>(path, query),
      enabled: q !== '',
    })),
  });

  const link = (path: string, label: string, icon: Icon) =>
    action(path, label, icon, () => void navigate(path));
  const creations = [
    link('/definitions/new', 'New definition', IconPlus),
    link('/feeds/new', 'New feed', IconPlus),
  ];
  const groups = [
    ...searched.map(({ path, label, icon }, index) => ({
      group: label,
      actions: found[index]?.data?.items.map(({ id, name }) => link(`${path}/${id}`, name, icon)) ?? [],
    })),
    {
      group: 'Go to',
      actions: [
        ...[...ofProject, ...ofWorkspace].map(({ path, label, icon }) => link(path, label, icon)),
        link('/account', 'Your account', IconUser),
      ],
    },
    {
      group: 'Actions',
      actions: [
        ...(isAtLeast(current?.role, 'contributor') ? creations : []),
        action('scheme', 'Switch between light and dark', IconContrast, toggleColorScheme),
        ...projects
          .filter((project) => project !== current)
          .map(({ id, name }) => action(`project-${id}`, `Switch to ${name}`, IconFolders, () => choose(id))),
      ],
    },
  ];
  return (
    <Spotlight
      actions={groups}
      query={typed}
      onQueryChange={setTyped}
      tagsToIgnore={[]}
      triggerOnContentEditable
      scrollable
      overlayProps={{ backgroundOpacity: 0.45, blur: 0 }}
      maxHeight={420}
      nothingFound="Nothing has that name."
      attributes={{ content: { 'aria-label': 'Command palette' } }}
      searchProps={{
        onKeyDown: openFirst,
        'aria-label': 'Search',
        placeholder: 'Search definitions, feeds and pages',
        leftSection: <IconSearch size={20} />,
      }}
    />
  );
}
