import { Alert, type AlertProps } from '@mantine/core';
import { IconAlertCircle } from '@tabler/icons-react';

/** Nothing without an error. Messages that point at a place with a caret keep their alignment. */
export function ErrorAlert({ error, ...props }: { error: Error | string | null | undefined } & AlertProps) {
  if (!error) return null;
  const message = typeof error === 'string' ? error : error.message;
  return (
    <Alert color="red" icon={<IconAlertCircle size={18} />} {...props}>
      <div className={/\n\s*\^/.test(message) ? 'message mono' : 'message'}>{message}</div>
    </Alert>
  );
}
