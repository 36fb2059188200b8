import { Button, PasswordInput } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import { ErrorAlert } from '../components/ErrorAlert';
import { Form } from '../components/Form';
import { Section } from '../components/Section';
import { NewPasswordInput } from '../session/NewPasswordInput';

export function PasswordSection() {
  const [current, setCurrent] = useInputState('');
  const [password, setPassword] = useInputState('');
  const change = useAction(() => api.put('/me/password', { current, password }), {
    inline: true,
    done: 'Your password is changed.',
    onSuccess: () => {
      setCurrent('');
      setPassword('');
    },
  });
  return (
    <Section title="Password">
      <Form onSubmit={change.mutate}>
        <div className="form-grid">
          <PasswordInput
            label="Current password"
            autoComplete="current-password"
            required
            value={current}
            onChange={setCurrent}
          />
          <NewPasswordInput label="New password" value={password} onChange={setPassword} />
        </div>
        <ErrorAlert error={change.error} mt="sm" />
        <Button type="submit" variant="default" mt="sm" loading={change.isPending}>
          Change password
        </Button>
      </Form>
    </Section>
  );
}
