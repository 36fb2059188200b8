import { Button, Group, Progress, Stack } from '@mantine/core';
import { Dropzone } from '@mantine/dropzone';
import { IconCloudUpload } from '@tabler/icons-react';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { api, hasStatus } from '../api/client';
import { useAction } from '../api/hooks';
import type { Feed } from '../api/types';
import { Dialog } from '../components/Dialog';
import { EmptyState } from '../components/EmptyState';
import { ErrorAlert } from '../components/ErrorAlert';

export function UploadDialog({ feed, onClose }: { feed: Feed; onClose: () => void }) {
  const navigate = useNavigate();
  const [share, setShare] = useState(0);
  const upload = useAction(
    ({ file, replace }: { file: File; replace?: true }) =>
      api.upload<{ run_id: number | null }>(
        `/feeds/${feed.id}/files`,
        { name: file.name, replace },
        file,
        setShare,
      ),
    {
      inline: true,
      done: 'The file is uploaded',
      onSuccess: ({ run_id }) => (run_id === null ? onClose() : navigate(`/runs/${run_id}`)),
    },
  );
  const taken = hasStatus(upload.error, 409) && upload.variables?.file;
  return (
    <Dialog onClose={onClose} title={`Upload a file to ${feed.name}`} size="lg">
      <Stack>
        <Dropzone
          multiple={false}
          loading={upload.isPending}
          inputProps={{ 'aria-label': 'File to upload' }}
          p={0}
          onDrop={([file]) => file && upload.mutate({ file })}
        >
          <EmptyState icon={IconCloudUpload} title="Drop a file here, or click to choose one">
            It is put into <span className="mono">{feed.source}</span>, and then loaded.
          </EmptyState>
        </Dropzone>
        {upload.isPending && <Progress aria-label="Progress of the upload" value={100 * share} />}
        <ErrorAlert error={upload.error} />
        {taken && (
          <Group justify="flex-end">
            <Button onClick={() => upload.mutate({ file: taken, replace: true })}>Replace the file</Button>
          </Group>
        )}
      </Stack>
    </Dialog>
  );
}
