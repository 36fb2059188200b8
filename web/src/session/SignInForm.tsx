import { Button, PasswordInput, Stack, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Session } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { Form } from '../components/Form';
import { beginSession } from './session';

export function SignInForm({ knownEmail = '' }: { knownEmail?: string }) {
  const [email, setEmail] = useInputState(knownEmail);
  const [password, setPassword] = useInputState('');
  const signIn = useAction(() => api.post<Session>('/session', { email, password }), {
    inline: true,
    onSuccess: beginSession,
  });
  return (
    <Form onSubmit={signIn.mutate}>
      <Stack>
        <TextInput
          label="Email"
          type="email"
          autoComplete="username"
          required
          autoFocus={!knownEmail}
          value={email}
          onChange={setEmail}
        />
        <PasswordInput
          label="Password"
          autoComplete="current-password"
          required
          data-autofocus
          value={password}
          onChange={setPassword}
        />
        <ErrorAlert error={signIn.error} />
        <Button type="submit" loading={signIn.isPending}>
          Sign in
        </Button>
      </Stack>
    </Form>
  );
}
