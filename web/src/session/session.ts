import { createContext, use } from 'react';
import { setCsrfToken } from '../api/client';
import { queryClient, sessionKey } from '../api/hooks';
import type { Session } from '../api/types';

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error('useSession needs a SessionGate above it');
  return session;
}

export function beginSession(session: Session) {
  setCsrfToken(session.csrf);
  queryClient.setQueryData(sessionKey, session);
}
