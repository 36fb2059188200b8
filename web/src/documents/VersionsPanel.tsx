import { Button, Grid, NativeSelect, NavLink, Paper, Text } from '@mantine/core';
import { IconRestore, IconVersions } from '@tabler/icons-react';
import { useState } from 'react';
import { useAll } from '../api/hooks';
import type { Version } from '../api/types';
import { confirm } from '../components/confirm';
import { EmptyState } from '../components/EmptyState';
import { Loaded } from '../components/Loaded';
import { RelativeTime } from '../components/RelativeTime';
import { Section } from '../components/Section';
import { useSearchParam } from '../components/useSearchParam';
import { Diff } from './Diff';
import type { Editor } from './useEditor';

interface Props {
  editor: Editor;
  onRestored: () => void;
}

export function VersionsPanel(props: Props) {
  const query = useAll<Version>(`${props.editor.path}/versions`);
  const [chosen, choose] = useSearchParam('version');
  return (
    <Loaded query={query}>
      {(versions) => {
        const shown = versions.find(({ number }) => String(number) === chosen) ?? versions[0];
        if (!shown) {
          return (
            <EmptyState icon={IconVersions} title="Nothing is published yet">
              Each time you publish, the draft is kept here as a version that never changes.
            </EmptyState>
          );
        }
        return (
          <Grid>
            <Grid.Col span={{ base: 12, md: 4 }}>
              <Paper withBorder style={{ overflow: 'hidden' }}>
                {versions.map(({ number, note, published_by, published_at }) => (
                  <NavLink
                    key={number}
                    component="button"
                    active={number === shown.number}
                    label={
                      <Text size="sm" fw={600} span>
                        Version {number}
                        {note && `: ${note}`}
                      </Text>
                    }
                    description={
                      <>
                        {published_by}, <RelativeTime time={published_at} />
                      </>
                    }
                    onClick={() => choose(String(number))}
                  />
                ))}
              </Paper>
            </Grid.Col>
            <Grid.Col span={{ base: 12, md: 8 }}>
              <Comparison key={shown.number} {...props} version={shown} versions={versions} />
            </Grid.Col>
          </Grid>
        );
      }}
    </Loaded>
  );
}

function Comparison({
  editor,
  onRestored,
  version,
  versions,
}: Props & { version: Version; versions: Version[] }) {
  const { latest, draft, dirty } = editor;
  const [other, setOther] = useState(version.number > 1 ? `Version ${version.number - 1}` : 'Nothing');
  const others = new Map([
    ...(latest.can_edit ? [['The draft', draft.yaml] as const] : []),
    ...versions
      .filter((each) => each !== version)
      .map(({ number, yaml }) => [`Version ${number}`, yaml] as const),
    ['Nothing', ''],
  ]);
  const restore = () => {
    editor.change({ yaml: version.yaml });
    onRestored();
  };
  const ask = () =>
    confirm({
      title: `Restore version ${version.number}?`,
      message: 'It takes the place of the changes in the draft that are not published.',
      action: 'Restore',
      onConfirm: restore,
    });
  return (
    <Section
      title={`Version ${version.number}`}
      actions={
        latest.can_edit && (
          <Button
            variant="default"
            size="xs"
            leftSection={<IconRestore size={15} />}
            onClick={dirty || latest.has_changes ? ask : restore}
          >
            Restore as draft
          </Button>
        )
      }
    >
      <NativeSelect
        label="Compared with"
        w={200}
        mb="sm"
        data={[...others.keys()]}
        value={other}
        onChange={(event) => setOther(event.currentTarget.value)}
      />
      <Diff before={others.get(other) ?? ''} after={version.yaml} context={1000} />
    </Section>
  );
}
