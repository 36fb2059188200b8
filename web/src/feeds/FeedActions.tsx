import { Button } from '@mantine/core';
import {
  IconAdjustments,
  IconPencil,
  IconPlayerPause,
  IconPlayerPlay,
  IconTrash,
  IconUpload,
} from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction, useAll } from '../api/hooks';
import type { Connection, Feed } from '../api/types';
import { ActionMenu } from '../components/ActionMenu';
import { LinkButton } from '../components/LinkButton';
import { useDeletion } from '../components/useDeletion';
import { feedKeys } from './form/feedKeys';
import { RunOptionsDialog } from './RunOptionsDialog';
import { UploadDialog } from './UploadDialog';
import { useStartRun } from './useStartRun';

/** The buttons of a feed's page, for a manager or, with `canEdit`, a contributor. */
export function FeedActions({ feed, canEdit }: { feed: Feed; canEdit: boolean }) {
  const path = `/feeds/${feed.id}`;
  const [dialog, setDialog] = useState<'upload' | 'options' | null>(null);
  const start = useStartRun(feed.id);
  const pause = useAction(() => api.put(`${path}/paused`, { paused: !feed.paused }));
  const remove = useDeletion(`/feeds?project=${feed.project_id}`);
  const connections = useAll<Connection>('/connections', { project: feed.project_id }).data ?? [];
  const takesFiles = feed.mode !== 'replicate' && !feedKeys(feed.yaml, connections).isDatabase('source');
  const isIdle = feed.active_run_id === null;
  return (
    <>
      {canEdit && (
        <LinkButton to={`${path}/edit`} variant="default" icon={IconPencil}>
          Edit
        </LinkButton>
      )}
      {takesFiles && (
        <Button variant="default" leftSection={<IconUpload size={16} />} onClick={() => setDialog('upload')}>
          Upload a file
        </Button>
      )}
      <Button
        leftSection={<IconPlayerPlay size={16} />}
        loading={start.isPending}
        disabled={!isIdle}
        onClick={() => start.mutate({})}
      >
        Run now
      </Button>
      <ActionMenu
        large
        label="More actions"
        actions={[
          {
            label: feed.paused ? 'Resume' : 'Pause',
            icon: feed.paused ? IconPlayerPlay : IconPlayerPause,
            onClick: () => pause.mutate(),
          },
          canEdit &&
            isIdle && {
              label: 'Run with options',
              icon: IconAdjustments,
              onClick: () => setDialog('options'),
            },
          canEdit && {
            label: 'Delete',
            icon: IconTrash,
            danger: true,
            onClick: () =>
              remove(
                path,
                feed.name,
                feed.mode === 'replicate'
                  ? 'The target keeps its rows. Reset the feed first: otherwise PostgreSQL keeps its slot, and the log behind it grows.'
                  : 'Its schedules go with it. The target keeps its rows.',
              ),
          },
        ]}
      />
      {dialog === 'upload' && <UploadDialog feed={feed} onClose={() => setDialog(null)} />}
      {dialog === 'options' && <RunOptionsDialog feedId={feed.id} onClose={() => setDialog(null)} />}
    </>
  );
}
