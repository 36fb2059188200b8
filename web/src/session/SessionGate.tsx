import { Modal, Text } from '@mantine/core';
import { ModalsProvider } from '@mantine/modals';
import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { api, hasStatus, setCsrfToken } from '../api/client';
import { sessionKey } from '../api/hooks';
import type { Session } from '../api/types';
import { Loaded } from '../components/Loaded';
import { Doorway } from './Doorway';
import { SessionContext } from './session';
import { SignInForm } from './SignInForm';

async function fetchSession(): Promise<Session | null> {
  try {
    const session = await api.get<Session>('/session');
    setCsrfToken(session.csrf);
    return session;
  } catch (error) {
    if (hasStatus(error, 401)) return null;
    throw error;
  }
}

/** Shows its children to someone signed in. When a login expires they stay mounted, so no edit is lost. */
export function SessionGate({ children }: { children: ReactNode }) {
  const query = useQuery({ queryKey: sessionKey, queryFn: fetchSession });
  const [session, setSession] = useState(query.data);
  if (query.data && query.data !== session) setSession(query.data);

  if (!session) {
    return (
      <Loaded query={query}>
        {() => (
          <Doorway title="Sign in" lead="Welcome back to Flatbed.">
            <SignInForm />
          </Doorway>
        )}
      </Loaded>
    );
  }
  return (
    <SessionContext value={session} key={session.user.id}>
      <ModalsProvider>{children}</ModalsProvider>
      <Modal
        opened={query.data === null}
        onClose={() => undefined}
        withCloseButton={false}
        title="Sign in again"
        zIndex={250}
      >
        <Text c="dimmed" size="sm" mb="md">
          Your login has expired. What you were working on is still here.
        </Text>
        <SignInForm knownEmail={session.user.email} />
      </Modal>
    </SessionContext>
  );
}
