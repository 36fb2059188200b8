// Combines two people's edits of one draft. Where both changed the same thing, someone must choose.
import { diffArrays } from 'diff';
import { tidyYaml } from '../yaml/document';
import { type Draft, isSame } from './draft';

export type Choice = 'mine' | 'theirs' | 'both';

export interface Clash {
  /** The key of a draft, or for lines of YAML their place. */
  id: string;
  mine: string;
  theirs: string;
  choices: Choice[];
}

/** Lines that take the place of the base's from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
  mine: boolean;
}

function linesOf(yaml: string): string[] {
  return tidyYaml(yaml).replace(/\n$/, '').split('\n');
}

function hunksOf(base: string[], changed: string[], mine: boolean): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of diffArrays(base, changed)) {
    const last = hunks.at(-1);
    const end = added ? at : at + value.length;
    if (added || removed) {
      const hunk = last?.end === at ? last : { start: at, end, lines: [], mine };
      if (hunk !== last) hunks.push(hunk);
      hunk.end = end;
      if (added) hunk.lines.push(...value);
    }
    at = end;
  }
  return hunks.flatMap(lineByLine);
}

/** A field is a line, so neighbours that were each rewritten are separate changes. */
function lineByLine(hunk: Hunk): Hunk[] {
  if (hunk.lines.length !== hunk.end - hunk.start) return [hunk];
  return hunk.lines.map((line, index) => ({
    ...hunk,
    start: hunk.start + index,
    end: hunk.start + index + 1,
    lines: [line],
  }));
}

/** Runs of hunks that touch the same lines, or add lines at the same place. */
function overlapping(hunks: Hunk[]) {
  const runs: { start: number; end: number; hunks: Hunk[] }[] = [];
  for (const hunk of hunks.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    const run = runs.at(-1);
    if (run && (hunk.start < run.end || hunk.end === run.start)) {
      run.end = Math.max(run.end, hunk.end);
      run.hunks.push(hunk);
    } else {
      runs.push({ start: hunk.start, end: hunk.end, hunks: [hunk] });
    }
  }
  return runs;
}

function apply(base: string[], start: number, end: number, hunks: Pick<Hunk, 'start' | 'end' | 'lines'>[]) {
  const kept = (index: number) => base.slice(hunks[index - 1]?.end ?? start, hunks[index]?.start ?? end);
  return [...hunks.flatMap((hunk, index) => [...kept(index), ...hunk.lines]), ...kept(hunks.length)];
}

function describe(value: Draft[keyof Draft]): string {
  if (value === null || typeof value === 'string') return value ?? '';
  if ('project_id' in value) return value.name ?? value.location ?? '';
  return value.all_projects ? 'All projects' : `Projects ${value.projects.join(', ')}`;
}

/** A clash that `chosen` does not settle is taken as mine. */
export function merge(base: Draft, mine: Draft, theirs: Draft, chosen: Record<string, Choice>) {
  const clashes: Clash[] = [];

  function pick<Key extends keyof Draft>(id: Key): Draft[Key] {
    if (isSame(mine[id], base[id])) return theirs[id];
    if (isSame(theirs[id], base[id]) || isSame(theirs[id], mine[id])) return mine[id];
    clashes.push({ id, mine: describe(mine[id]), theirs: describe(theirs[id]), choices: ['theirs', 'mine'] });
    return chosen[id] === 'theirs' ? theirs[id] : mine[id];
  }

  const lines = linesOf(base.yaml);
  const hunks = [...hunksOf(lines, linesOf(mine.yaml), true), ...hunksOf(lines, linesOf(theirs.yaml), false)];
  const settled = overlapping(hunks).map(({ start, end, hunks: run }) => {
    const [own = [], other = []] = [true, false].map((side) => run.filter((hunk) => hunk.mine === side));
    const sides = { mine: apply(lines, start, end, own), theirs: apply(lines, start, end, other) };
    if (own.length === 0) return { start, end, lines: sides.theirs };
    if (other.length === 0 || isSame(sides.mine, sides.theirs)) return { start, end, lines: sides.mine };
    const id = `${end > start ? 'line' : 'before line'} ${start + 1}`;
    clashes.push({
      id,
      mine: sides.mine.join('\n'),
      theirs: sides.theirs.join('\n'),
      choices: ['theirs', 'mine', 'both'],
    });
    return { start, end, lines: { ...sides, both: [...sides.theirs, ...sides.mine] }[chosen[id] ?? 'mine'] };
  });

  const merged: Draft = {
    name: pick('name'),
    description: pick('description'),
    yaml: `${apply(lines, 0, lines.length, settled).join('\n')}\n`,
    sharing: pick('sharing'),
    sample: pick('sample'),
  };
  return { merged, clashes };
}

/** All of a draft as text, for a diff. */
export function outline({ yaml, ...rest }: Draft): string {
  const about = Object.entries(rest).map(([key, value]) => `# ${key}: ${describe(value)}\n`);
  return about.join('') + tidyYaml(yaml);
}
