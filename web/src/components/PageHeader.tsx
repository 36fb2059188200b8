import { Anchor, Box, Group, Text, Title } from '@mantine/core';
import { IconChevronLeft } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';

export function PageTitle({ title }: { title: string }) {
  return <title>{`${title} · Flatbed`}</title>;
}

interface Props {
  title: string;
  description?: ReactNode;
  /** The page above this one. */
  back?: { to: string; label: string };
  badge?: ReactNode;
  actions?: ReactNode;
}

/** The heading of a page, and the title of its tab. */
export function PageHeader({ title, description, back, badge, actions }: Props) {
  return (
    <Group justify="space-between" align="flex-end" mb="lg">
      <PageTitle title={title} />
      <Box flex="1 1 280px" miw={0}>
        {back && (
          <Anchor component={Link} to={back.to} size="sm" c="dimmed" display="inline-flex" ml={-4}>
            <IconChevronLeft size={16} style={{ alignSelf: 'center' }} />
            {back.label}
          </Anchor>
        )}
        <Group gap="sm">
          <Title order={1} style={{ overflowWrap: 'anywhere' }}>
            {title}
          </Title>
          {badge}
        </Group>
        {description && (
          <Text c="dimmed" size="sm" mt={2} component="div">
            {description}
          </Text>
        )}
      </Box>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}
