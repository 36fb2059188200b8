// Picks from the server's declarations of options.
import type { Option } from '../../api/types';

export function named(options: Option[], keys: string[]): Option[] {
  return keys.flatMap((key) => options.filter((option) => option.key === key));
}

/** Those that share a topic with one of the `examples`, so that no title has to be known here. */
export function like(options: Option[], examples: string[]): Option[] {
  const topics = new Set(named(options, examples).map(({ topic }) => topic));
  return options.filter(({ topic }) => topics.has(topic));
}

export const keysOf = (options: Option[]) => options.map(({ key }) => key);
