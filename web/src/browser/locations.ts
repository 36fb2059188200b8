// Locations as the API spells them: "/data/in/", "lake:in/june.csv", "code@main:scripts/" or "hr:public.pay".

export interface LocationParts {
  /** Empty for the agent's own folders. */
  connection: string;
  ref: string;
  path: string;
}

export function splitLocation(location: string): LocationParts {
  const [, connection = '', ref = '', path = location] =
    /^([\w-]+)(?:@([^:]*))?:(?!\/\/|\\)(.*)$/s.exec(location) ?? [];
  return { connection, ref, path };
}

export function joinLocation({ connection, ref = '', path = '' }: Partial<LocationParts>): string {
  return connection ? `${connection}${ref && `@${ref}`}:${path}` : path;
}

/** The folder in which a file lies. That of a folder is itself. */
export function folderOf(location: string): string {
  const parts = splitLocation(location);
  return joinLocation({ ...parts, path: parts.path.slice(0, parts.path.lastIndexOf('/') + 1) });
}

/** The folders from `root` down to `folder`, without the root. */
export function foldersBelow(root: string, folder: string): { name: string; location: string }[] {
  const names = folder.slice(root.length).split('/').slice(0, -1);
  return names
    .map((name, index) => ({ name, location: `${root}${names.slice(0, index + 1).join('/')}/` }))
    .filter(({ name }) => name !== '');
}
