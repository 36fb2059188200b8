import { Box } from '@mantine/core';
import { IconFileDescription, IconPlus } from '@tabler/icons-react';
import { EmptyState } from '../components/EmptyState';
import { LinkButton } from '../components/LinkButton';
import { PageHeader } from '../components/PageHeader';
import { SearchInput } from '../components/SearchInput';
import { useSearchParam } from '../components/useSearchParam';
import { DocumentList } from '../documents/DocumentList';
import { useProject } from '../session/project';
import { formatLabel } from './formats';

export function DefinitionsPage() {
  const { project, may } = useProject();
  const [q] = useSearchParam('q');
  const create = (label: string) =>
    may('contributor') && (
      <LinkButton to="/definitions/new" icon={IconPlus}>
        {label}
      </LinkButton>
    );
  return (
    <>
      <PageHeader
        title="Definitions"
        description="What a file looks like: its format, its fields and where it lives."
        actions={create('New definition')}
      />
      <Box mb="md">
        <SearchInput label="Search definitions" />
      </Box>
      <DocumentList
        collection="definitions"
        query={{ project: project.id, q }}
        columns={[
          { title: 'Format', cell: ({ format }) => formatLabel(format) },
          {
            title: 'Available to',
            cell: ({ all_projects, projects: { length } }) =>
              all_projects ? 'All projects' : length > 1 ? `${length} projects` : 'This project',
          },
        ]}
        empty={
          <EmptyState
            icon={IconFileDescription}
            title="No definitions yet"
            action={create('Start from a sample')}
          >
            Give Flatbed one example of a file, and it works out the delimiter, fields, types and date
            patterns.
          </EmptyState>
        }
      />
    </>
  );
}
