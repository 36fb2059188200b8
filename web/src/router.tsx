import { createBrowserRouter } from 'react-router';
import { NotFound } from './components/Loaded';
import { adminRoutes, projectRoutes, workspaceRoutes } from './operationRoutes';
import { RequireAdmin, RequireProject } from './session/guards';
import { ProjectProvider } from './session/ProjectProvider';
import { SessionGate } from './session/SessionGate';
import { Shell } from './shell/Shell';

export const router = createBrowserRouter([
  {
    element: (
      <SessionGate>
        <ProjectProvider>
          <Shell />
        </ProjectProvider>
      </SessionGate>
    ),
    children: [
      { Component: RequireProject, children: projectRoutes },
      { Component: RequireAdmin, children: adminRoutes },
      ...workspaceRoutes,
      { path: '*', Component: NotFound },
    ],
  },
]);
