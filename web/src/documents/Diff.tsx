import { Text } from '@mantine/core';
import { structuredPatch } from 'diff';
import { tidyYaml } from '../yaml/document';
import classes from './Diff.module.css';

/** The lines in which two YAML texts differ, their layout aside. */
export function Diff({ before, after, context = 3 }: { before: string; after: string; context?: number }) {
  const { hunks } = structuredPatch('', '', tidyYaml(before), tidyYaml(after), '', '', { context });
  if (hunks.length === 0) {
    return (
      <Text size="sm" c="dimmed">
        There are no differences.
      </Text>
    );
  }
  return (
    <div className={classes.diff}>
      {hunks.map((hunk) => (
        <div key={hunk.oldStart} className={classes.hunk}>
          {hunk.lines.map((line, index) => {
            const Line = ({ '+': 'ins', '-': 'del' } as const)[line.charAt(0)] ?? 'span';
            return !line.startsWith('\\') && <Line key={index}>{`${line.charAt(0)} ${line.slice(1)}`}</Line>;
          })}
        </div>
      ))}
    </div>
  );
}
