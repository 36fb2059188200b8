import type { RouteObject } from 'react-router';

/** These need a current project. */
export const projectRoutes: RouteObject[] = [];

export const workspaceRoutes: RouteObject[] = [];

export const adminRoutes: RouteObject[] = [];
