import { Group, ThemeIcon } from '@mantine/core';
import { IconPlug, IconPlus } from '@tabler/icons-react';
import { usePaged } from '../api/hooks';
import type { Connection } from '../api/types';
import { EmptyState } from '../components/EmptyState';
import { LinkButton } from '../components/LinkButton';
import { byId, ListTable, NameCell } from '../components/ListTable';
import { PagedList } from '../components/PagedList';
import { PageHeader } from '../components/PageHeader';
import { counted } from '../components/quantities';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';
import { useProject } from '../session/project';
import { connectionType } from './connectionTypes';

function ConnectionName({ connection }: { connection: Connection }) {
  const { icon: Picture, label } = connectionType(connection.type);
  return (
    <Group gap="sm" wrap="nowrap">
      <ThemeIcon variant="light" size="lg">
        <Picture size={20} stroke={1.5} />
      </ThemeIcon>
      <NameCell name={connection.name} to={`/connections/${connection.id}`} detail={label} />
    </Group>
  );
}

function sharedWith({ all_projects, projects }: Connection) {
  if (all_projects) return 'All projects';
  return projects.length === 1 ? 'This project' : counted(projects.length, 'project');
}

export function ConnectionsPage() {
  const { project, may } = useProject();
  const [q] = useSearchParam('q');
  const query = usePaged<Connection>('/connections', { project: project.id, q });
  const create = may('contributor') && (
    <LinkButton to="/connections/new" icon={IconPlus}>
      New connection
    </LinkButton>
  );
  return (
    <>
      <PageHeader
        title="Connections"
        description="The stores and databases that feeds read and write."
        actions={create}
      />
      <Group mb="md">
        <SearchInput label="Search connections" />
      </Group>
      <PagedList
        query={query}
        filtered={q !== ''}
        empty={
          <EmptyState icon={IconPlug} title="No connections yet" action={create}>
            A connection keeps the address and the credentials of a database, a cloud store, an SFTP server or
            a git repository, so that feeds can use it by name.
          </EmptyState>
        }
      >
        {(connections) => (
          <ListTable
            label="Connections"
            rows={connections}
            rowKey={byId}
            columns={[
              { title: 'Name', cell: (connection) => <ConnectionName connection={connection} /> },
              { title: 'Address', cell: ({ address }) => <span className="mono message">{address}</span> },
              { title: 'Available to', cell: sharedWith },
            ]}
          />
        )}
      </PagedList>
    </>
  );
}
