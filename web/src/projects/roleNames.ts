import type { Role } from '../api/types';

export const roleNames: Record<Role, { label: string; may: string }> = {
  member: { label: 'Member', may: 'Sees feeds, jobs and published definitions.' },
  manager: {
    label: 'Manager',
    may: 'Also runs and schedules them, uploads and resolves files, and reads the history of runs.',
  },
  contributor: {
    label: 'Contributor',
    may: "Also creates and edits the project's feeds, jobs, definitions and connections.",
  },
  owner: { label: 'Owner', may: 'Also decides who is in the project, and in which role.' },
};
