import { useState } from 'react';
import { useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Project } from '../api/types';
import { FormDialog } from '../components/FormDialog';
import { NameInputs } from '../editing/NameInputs';

export function ProjectDialog({ project, onClose }: { project?: Project; onClose: () => void }) {
  const navigate = useNavigate();
  const [draft, setDraft] = useState({ name: project?.name ?? '', description: project?.description ?? '' });
  const save = useAction(
    () =>
      project ? api.put<Project>(`/projects/${project.id}`, draft) : api.post<Project>('/projects', draft),
    { inline: true, onSuccess: ({ id }) => (project ? onClose() : navigate(`/projects/${id}`)) },
  );
  return (
    <FormDialog
      title={project ? 'Edit project' : 'New project'}
      submit={project ? 'Save' : 'Create'}
      action={save}
      onClose={onClose}
    >
      <NameInputs value={draft} onChange={(some) => setDraft({ ...draft, ...some })} />
    </FormDialog>
  );
}
