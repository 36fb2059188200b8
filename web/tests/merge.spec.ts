import { expect, test } from '@playwright/test';
import type { Draft } from '../src/documents/draft';
import { type Choice, merge } from '../src/documents/merge';

function draft(items: string, name = 'A'): Draft {
  const yaml = `list:\n${items.replace(/./g, '  - $&\n')}`;
  return { name, description: '', yaml, sharing: { all_projects: true, projects: [] }, sample: null };
}

const cases: [mine: string, theirs: string, choice: Choice | null, merged: string][] = [
  ['Xbcd', 'aYcd', null, 'XYcd'],
  ['acd', 'abcdY', null, 'acdY'],
  ['aXbcd', 'aYcd', null, 'aXYcd'],
  ['aXcd', 'aXcd', null, 'aXcd'],
  ['bcda', 'abYd', null, 'bYda'],
  ['abcdX', 'abcdY', 'both', 'abcdYX'],
  ['aXcd', 'aYcZ', 'mine', 'aXcZ'],
  ['ad', 'abYd', 'theirs', 'abYd'],
];

test('edits of different lines combine, and those of one line need a choice', () => {
  for (const [mine, theirs, choice, merged] of cases) {
    const sides = [draft('abcd'), draft(mine), draft(theirs, 'B')] as const;
    const { clashes } = merge(...sides, {});
    expect(clashes, `${mine} with ${theirs}`).toHaveLength(choice ? 1 : 0);
    const chosen = Object.fromEntries(clashes.map(({ id }) => [id, choice ?? 'mine']));
    expect(merge(...sides, chosen).merged).toEqual(draft(merged, 'B'));
  }
});
