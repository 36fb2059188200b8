// How a one-line input shows text that it could not otherwise hold: empty, or with control characters.

const invisible = /^$|\p{Cc}/u;

export function spell(text: string): string {
  return invisible.test(text) ? JSON.stringify(text) : text;
}

export function unspell(typed: string): string {
  try {
    const text: unknown = JSON.parse(typed);
    return typeof text === 'string' && invisible.test(text) ? text : typed;
  } catch {
    return typed;
  }
}

const acronyms = /\b(url|id|ca|sas|smtp|wal|dst)\b/g;

/** `max_rejects` is "Max rejects". */
export function labelOf(key: string): string {
  const words = key.replaceAll('_', ' ').replace(acronyms, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The Markdown of a declaration, without links. */
export function withoutLinks(markdown: string): string {
  return markdown.replace(/\[([^\]]+)\]\([^)]+\)/g, '$1');
}
