import { createBrowserRouter, type RouteObject } from 'react-router';
import { AccountPage } from './account/AccountPage';
import { NotFound } from './components/Loaded';
import { PageHeader } from './components/PageHeader';
import { DefinitionPage } from './definitions/DefinitionPage';
import { DefinitionsPage } from './definitions/DefinitionsPage';
import { NewDefinitionPage } from './definitions/NewDefinitionPage';
import { adminRoutes, projectRoutes, workspaceRoutes } from './operationRoutes';
import { RequireAdmin, RequireProject } from './session/guards';
import { ProjectProvider } from './session/ProjectProvider';
import { SessionGate } from './session/SessionGate';
import { WelcomePage } from './session/WelcomePage';
import { Crash } from './shell/Crash';
import { Shell } from './shell/Shell';
import { StepPage } from './steps/StepPage';
import { StepsPage } from './steps/StepsPage';

const documentRoutes: RouteObject[] = [
  { path: '/definitions', Component: DefinitionsPage },
  { path: '/definitions/new', Component: NewDefinitionPage },
  { path: '/definitions/:id', Component: DefinitionPage },
  { path: '/steps', Component: StepsPage },
  { path: '/steps/:id', Component: StepPage },
];

const pages: RouteObject[] = [
  { Component: RequireProject, children: [...documentRoutes, ...projectRoutes] },
  { Component: RequireAdmin, children: adminRoutes },
  ...workspaceRoutes,
  { path: '/account', Component: AccountPage },
  {
    path: '*',
    element: (
      <>
        <PageHeader title="Not found" />
        <NotFound />
      </>
    ),
  },
];

export const router = createBrowserRouter([
  { path: '/welcome', Component: WelcomePage, ErrorBoundary: Crash },
  {
    element: (
      <SessionGate>
        <ProjectProvider>
          <Shell />
        </ProjectProvider>
      </SessionGate>
    ),
    ErrorBoundary: Crash,
    children: [{ ErrorBoundary: Crash, children: pages }],
  },
]);
