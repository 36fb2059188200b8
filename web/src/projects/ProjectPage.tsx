import { Button, Grid } from '@mantine/core';
import { IconPencil, IconTrash } from '@tabler/icons-react';
import { useState } from 'react';
import type { Project } from '../api/types';
import { ActionMenu } from '../components/ActionMenu';
import { Facts } from '../components/Facts';
import { PageHeader } from '../components/PageHeader';
import { Section } from '../components/Section';
import { useDeletion } from '../components/useDeletion';
import { Addressed } from '../editing/Addressed';
import { useSession } from '../session/session';
import { Members } from './Members';
import { ProjectDialog } from './ProjectDialog';
import { roleNames } from './roleNames';

export function ProjectPage() {
  return (
    <Addressed<Project> collection="/projects">{(project) => <ProjectView project={project} />}</Addressed>
  );
}

function ProjectView({ project }: { project: Project }) {
  const { admin } = useSession().user;
  const [editing, setEditing] = useState(false);
  const remove = useDeletion('/projects');
  const actions = (
    <>
      <Button variant="default" leftSection={<IconPencil size={16} />} onClick={() => setEditing(true)}>
        Edit
      </Button>
      <ActionMenu
        large
        label="More actions"
        actions={[
          admin && {
            label: 'Delete',
            icon: IconTrash,
            danger: true,
            onClick: () => remove(`/projects/${project.id}`, project.name, 'This cannot be undone.'),
          },
        ]}
      />
    </>
  );
  return (
    <>
      <PageHeader
        title={project.name}
        description={project.description}
        back={{ to: '/projects', label: 'Projects' }}
        actions={project.role === 'owner' && actions}
      />
      <Grid>
        <Grid.Col span={{ base: 12, md: 8 }}>
          <Members project={project} />
        </Grid.Col>
        <Grid.Col span={{ base: 12, md: 4 }}>
          <Section title="What each role may do">
            <Facts
              columns={1}
              facts={{
                ...Object.fromEntries(Object.values(roleNames).map(({ label, may }) => [label, may])),
                Administrator:
                  'Is an owner of every project, shares definitions and connections between them, and manages users and agents.',
              }}
            />
          </Section>
        </Grid.Col>
      </Grid>
      {editing && <ProjectDialog project={project} onClose={() => setEditing(false)} />}
    </>
  );
}
