import { Anchor, PasswordInput } from '@mantine/core';

interface Props {
  label: string;
  description?: string;
  /** Whether the server has one. It never gives it back. */
  stored: boolean;
  /** Undefined keeps the stored one, and "" removes it. */
  value: string | undefined;
  onChange: (value: string | undefined) => void;
}

export function SecretInput({ label, description, stored, value, onChange }: Props) {
  const removed = value === '';
  const ifStored = removed ? 'Will be removed' : 'Stored. Type to replace it';
  return (
    <PasswordInput
      label={label}
      autoComplete="new-password"
      placeholder={stored ? ifStored : undefined}
      description={
        <>
          {description ?? 'Stored encrypted, and never shown again.'}{' '}
          {stored && (
            <Anchor
              component="button"
              type="button"
              inherit
              onClick={() => onChange(removed ? undefined : '')}
            >
              {removed ? 'Keep the stored one' : 'Remove the stored one'}
            </Anchor>
          )}
        </>
      }
      value={value ?? ''}
      onChange={(event) => onChange(event.currentTarget.value || undefined)}
    />
  );
}
