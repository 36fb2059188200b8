import { Button, Code, CopyButton, Group } from '@mantine/core';

/** A token, link or command to take away. */
export function CopyField({ value }: { value: string }) {
  return (
    <Group wrap="nowrap" align="flex-start" gap="xs">
      <Code block flex={1} className="message">
        {value}
      </Code>
      <CopyButton value={value}>
        {({ copied, copy }) => (
          <Button variant="default" onClick={copy}>
            {copied ? 'Copied' : 'Copy'}
          </Button>
        )}
      </CopyButton>
    </Group>
  );
}
