import { Button, Stack, TextInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Link, useLocation, useNavigate } from 'react-router';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Session } from '../api/types';
import { ErrorAlert } from '../components/ErrorAlert';
import { Form } from '../components/Form';
import { Doorway } from './Doorway';
import { NewPasswordInput } from './NewPasswordInput';
import { beginSession } from './session';

interface Invitation {
  first: boolean;
  email: string;
}

/** Where a one-time link leads. Its token follows the `#`, so that it is in no server's log. */
export function WelcomePage() {
  const token = useLocation().hash.slice(1);
  const { data, error } = useQuery({
    queryKey: ['/invitations/inspect', token],
    queryFn: () => api.post<Invitation>('/invitations/inspect', { token }),
    staleTime: 'static',
  });
  if (error) {
    return (
      <Doorway title="This link does not work" lead="An administrator can give you a new one.">
        <ErrorAlert error={error} mb="md" />
        <Button component={Link} to="/" variant="default" fullWidth>
          Go to sign-in
        </Button>
      </Doorway>
    );
  }
  return data && <Acceptance token={token} invitation={data} />;
}

function Acceptance({
  token,
  invitation: { first, email: invited },
}: {
  token: string;
  invitation: Invitation;
}) {
  const navigate = useNavigate();
  const [name, setName] = useInputState('');
  const [email, setEmail] = useInputState(first ? '' : invited);
  const [password, setPassword] = useInputState('');
  const accept = useAction(
    () => api.post<Session>('/invitations/accept', { token, password, ...(first && { name, email }) }),
    {
      inline: true,
      onSuccess: (session) => {
        beginSession(session);
        return navigate('/', { replace: true });
      },
    },
  );
  return (
    <Doorway
      title="Welcome to Flatbed"
      lead={first ? 'Create the first administrator. This link works once.' : 'Choose your password.'}
    >
      <Form onSubmit={accept.mutate}>
        <Stack>
          {first && (
            <TextInput label="Name" autoComplete="name" required autoFocus value={name} onChange={setName} />
          )}
          <TextInput
            label="Email"
            type="email"
            autoComplete="username"
            required
            readOnly={!first}
            value={email}
            onChange={setEmail}
          />
          <NewPasswordInput label="Password" value={password} onChange={setPassword} />
          <ErrorAlert error={accept.error} />
          <Button type="submit" loading={accept.isPending}>
            {first ? 'Create administrator' : 'Set password'}
          </Button>
        </Stack>
      </Form>
    </Doorway>
  );
}
