import { Button, Group, Stack } from '@mantine/core';
import type { ReactNode } from 'react';
import { Dialog } from './Dialog';
import { ErrorAlert } from './ErrorAlert';
import { Form } from './Form';

interface Props {
  title: string;
  submit: string;
  action: { mutate: () => void; isPending?: boolean; error?: Error | null };
  onClose: () => void;
  disabled?: boolean;
  size?: string;
  children: ReactNode;
}

/** A short form, open while it is mounted. */
export function FormDialog({ title, submit, action, onClose, disabled, size, children }: Props) {
  return (
    <Dialog onClose={onClose} title={title} size={size}>
      <Form onSubmit={() => action.mutate()}>
        <Stack>
          {children}
          <ErrorAlert error={action.error} />
          <Group justify="flex-end" gap="xs">
            <Button variant="default" onClick={onClose}>
              Cancel
            </Button>
            <Button type="submit" loading={action.isPending} disabled={disabled}>
              {submit}
            </Button>
          </Group>
        </Stack>
      </Form>
    </Dialog>
  );
}
