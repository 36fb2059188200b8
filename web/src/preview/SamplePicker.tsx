import { Button, Group, Progress, Stack, Text } from '@mantine/core';
import { Dropzone } from '@mantine/dropzone';
import { useDisclosure } from '@mantine/hooks';
import { IconCloudUpload, IconFolderSearch } from '@tabler/icons-react';
import { useState } from 'react';
import { api } from '../api/client';
import { useAction } from '../api/hooks';
import type { Sample } from '../api/types';
import { FileBrowser } from '../browser/FileBrowser';
import { ErrorAlert } from '../components/ErrorAlert';
import { useProject } from '../session/project';

export function FileDrop({
  label,
  hint,
  onFile,
}: {
  label: string;
  hint: string;
  onFile: (file: File) => void;
}) {
  return (
    <Dropzone multiple={false} inputProps={{ 'aria-label': label }} onDrop={([file]) => file && onFile(file)}>
      <Stack align="center" ta="center" gap={2} py="lg">
        <IconCloudUpload size={34} stroke={1.4} color="var(--mantine-color-anchor)" />
        <Text fw={600} size="sm">
          Drop a file here, or click to choose one
        </Text>
        <Text c="dimmed" size="xs">
          {hint}
        </Text>
      </Stack>
    </Dropzone>
  );
}

/** A file from this computer, which is uploaded, or one that an agent reaches. */
export function SamplePicker({ hint, onPick }: { hint: string; onPick: (sample: Sample) => void }) {
  const project_id = useProject().project.id;
  const [browsing, browser] = useDisclosure();
  const [share, setShare] = useState(0);
  const upload = useAction(
    (file: File) => api.upload<{ id: number }>('/uploads', { project_id, name: file.name }, file, setShare),
    { inline: true, onSuccess: ({ id }, { name }) => onPick({ project_id, name, upload_id: id }) },
  );
  return (
    <Stack gap="xs">
      <FileDrop label="Upload a file" hint={hint} onFile={upload.mutate} />
      {upload.isPending && <Progress value={share * 100} aria-label="Uploading" />}
      <ErrorAlert error={upload.error} />
      <Group justify="center">
        <Button variant="subtle" leftSection={<IconFolderSearch size={16} />} onClick={browser.open}>
          Pick a file on a store
        </Button>
      </Group>
      <FileBrowser
        opened={browsing}
        onClose={browser.close}
        projectId={project_id}
        pick="file"
        onPick={({ agentId, location }) => {
          onPick({ project_id, name: location.split(/[/:]/).at(-1), agent_id: agentId, location });
        }}
      />
    </Stack>
  );
}
