import { Button, Code, Group, Modal, Paper, Radio, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { useState } from 'react';
import { RelativeTime } from '../components/RelativeTime';
import { labelOf } from '../options/spelling';
import { Diff } from './Diff';
import { draftOf } from './draft';
import { type Choice, type Clash, merge, outline } from './merge';
import type { Editor } from './useEditor';

const choiceLabels = { theirs: 'Keep theirs', mine: 'Keep mine', both: 'Keep both' };

/** Shows what someone else has saved meanwhile, and combines it with one's own edits. */
export function MergeDialog({ editor }: { editor: Editor }) {
  const [chosen, setChosen] = useState<Record<string, Choice>>({});
  const { latest, draft } = editor;
  const [base, theirs] = [draftOf(editor.base), draftOf(latest)];
  const { merged, clashes } = merge(base, draft, theirs, chosen);
  const close = () => editor.setMerging(false);
  return (
    <Modal opened onClose={close} size={920} title={`${latest.updated_by} has changed this too`}>
      <Stack>
        <Text size="sm">
          They saved <RelativeTime time={latest.updated_at} />, while you were editing. Nothing has been
          overwritten.
        </Text>
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <Stack gap={6} component="section" aria-label="Their changes">
            <Title order={3}>Their changes</Title>
            <Diff before={outline(base)} after={outline(theirs)} context={1} />
          </Stack>
          <Stack gap={6} component="section" aria-label="Your changes">
            <Title order={3}>Your changes</Title>
            <Diff before={outline(base)} after={outline(draft)} context={1} />
          </Stack>
        </SimpleGrid>
        {clashes.map((clash) => (
          <ClashChoice
            key={clash.id}
            clash={clash}
            value={chosen[clash.id]}
            onChange={(choice) => setChosen({ ...chosen, [clash.id]: choice })}
          />
        ))}
        <Group justify="flex-end">
          <Text size="sm" c="dimmed" flex={1}>
            You can look over the result before you save it.
          </Text>
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button disabled={clashes.some(({ id }) => !chosen[id])} onClick={() => editor.rebase(merged)}>
            Combine changes
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}

function ClashChoice({
  clash,
  value,
  onChange,
}: {
  clash: Clash;
  value?: Choice;
  onChange: (choice: Choice) => void;
}) {
  return (
    <Paper withBorder p="sm">
      <Radio.Group
        label={`${labelOf(clash.id)}: you both changed this`}
        value={value ?? null}
        onChange={onChange}
      >
        <SimpleGrid cols={2} my="xs">
          {[clash.theirs, clash.mine].map((text, side) => (
            <Code key={side} block className="message">
              {text || '(nothing)'}
            </Code>
          ))}
        </SimpleGrid>
        <Group>
          {clash.choices.map((choice) => (
            <Radio key={choice} value={choice} label={choiceLabels[choice]} />
          ))}
        </Group>
      </Radio.Group>
    </Paper>
  );
}
