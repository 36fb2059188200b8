import type { RouteObject } from 'react-router';
import { AuditPage } from './admin/AuditPage';
import { SettingsPage } from './admin/SettingsPage';
import { UsersPage } from './admin/UsersPage';
import { AgentsPage } from './agents/AgentsPage';
import { ConnectionEditor, ConnectionPage } from './connections/ConnectionPage';
import { ConnectionsPage } from './connections/ConnectionsPage';
import { EditFeedPage } from './feeds/FeedEditor';
import { FeedPage } from './feeds/FeedPage';
import { FeedsPage } from './feeds/FeedsPage';
import { FeedWizard } from './feeds/FeedWizard';
import { HomePage } from './home/HomePage';
import { EditJobPage, JobEditor } from './jobs/JobEditor';
import { JobPage } from './jobs/JobPage';
import { JobsPage } from './jobs/JobsPage';
import { ProjectPage } from './projects/ProjectPage';
import { ProjectsPage } from './projects/ProjectsPage';
import { RequireRole } from './projects/RequireRole';
import { RunPage } from './runs/RunPage';
import { RunsPage } from './runs/RunsPage';

/** These need a current project. */
export const projectRoutes: RouteObject[] = [
  { path: '/', Component: HomePage },
  { path: '/connections', Component: ConnectionsPage },
  { path: '/connections/:id', Component: ConnectionPage },
  { path: '/feeds', Component: FeedsPage },
  { path: '/feeds/:id', Component: FeedPage },
  { path: '/feeds/:id/edit', Component: EditFeedPage },
  { path: '/jobs', Component: JobsPage },
  { path: '/jobs/:id', Component: JobPage },
  { path: '/jobs/:id/edit', Component: EditJobPage },
  { path: '/runs/:id', Component: RunPage },
  { element: <RequireRole least="manager" />, children: [{ path: '/runs', Component: RunsPage }] },
  {
    element: <RequireRole least="contributor" />,
    children: [
      { path: '/connections/new', element: <ConnectionEditor /> },
      { path: '/feeds/new', Component: FeedWizard },
      { path: '/jobs/new', element: <JobEditor /> },
    ],
  },
];

export const workspaceRoutes: RouteObject[] = [
  { path: '/projects', Component: ProjectsPage },
  { path: '/projects/:id', Component: ProjectPage },
  { path: '/agents', Component: AgentsPage },
];

export const adminRoutes: RouteObject[] = [
  { path: '/admin/users', Component: UsersPage },
  { path: '/admin/audit', Component: AuditPage },
  { path: '/admin/settings', Component: SettingsPage },
];
