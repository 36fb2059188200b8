import { Stack } from '@mantine/core';
import { PageHeader } from '../components/PageHeader';
import { useSession } from '../session/session';
import { PasswordSection } from './PasswordSection';
import { TokensSection } from './TokensSection';

export function AccountPage() {
  const { user } = useSession();
  return (
    <>
      <PageHeader title="Your account" description={`${user.name} · ${user.email}`} />
      <Stack maw={820}>
        <PasswordSection />
        <TokensSection />
      </Stack>
    </>
  );
}
