import { Button, Stack } from '@mantine/core';
import { IconDownload } from '@tabler/icons-react';
import { apiUrl } from '../api/client';
import { useGet } from '../api/hooks';
import type { MailSettings } from '../api/types';
import { Loaded } from '../components/Loaded';
import { PageHeader } from '../components/PageHeader';
import { Section } from '../components/Section';
import { MailForm, mailPath } from './MailForm';

export function SettingsPage() {
  const mail = useGet<MailSettings>(mailPath);
  return (
    <>
      <PageHeader title="Settings" description="These hold for every project." />
      <Stack maw={860}>
        <Section
          title="Mail"
          description="Once this is set up, a feed's owner gets a mail when a file is refused or a run fails."
        >
          <Loaded query={mail}>{(saved) => <MailForm saved={saved} />}</Loaded>
        </Section>
        <Section
          title="Backup"
          description="A consistent copy of the catalogue, made while the server runs. Its secrets stay encrypted, so keep the server's key too."
        >
          <Button
            component="a"
            href={apiUrl('/backup')}
            download
            variant="default"
            leftSection={<IconDownload size={16} />}
          >
            Download a backup
          </Button>
        </Section>
      </Stack>
    </>
  );
}
