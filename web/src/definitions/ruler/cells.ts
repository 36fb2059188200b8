/** A run of a line, and how many positions it takes. */
export interface Cell {
  text: string;
  width: number;
}

/** The ruler ends here. */
export const maxPositions = 5000;

function bytesOf(character: string, encoding: string): number {
  if (/^utf-?8/i.test(encoding)) return new TextEncoder().encode(character).length;
  if (/^utf-?16/i.test(encoding)) return 2 * character.length;
  if (/^utf-?32/i.test(encoding)) return 4;
  return /[\u2e80-\uff60]/.test(character) ? 2 : 1;
}

/**
 * Each character outside ASCII is a cell of its own, since a font may draw it at any width. Positions are code
 * points, or the bytes of `byteEncoding`.
 */
export function cellsOf(line: string, byteEncoding?: string): Cell[] {
  const asciiWidth = byteEncoding ? bytesOf('a', byteEncoding) : 1;
  const runs = line.slice(0, maxPositions).match(asciiWidth === 1 ? /[ -~]+|./gsu : /./gsu) ?? [];
  return runs.map((run) => {
    if (/^[ -~]/.test(run)) return { text: run, width: run.length * asciiWidth };
    return { text: run.replace(/\p{C}/u, '·'), width: byteEncoding ? bytesOf(run, byteEncoding) : 1 };
  });
}
