import { Text, UnstyledButton } from '@mantine/core';
import { IconFile, IconFolderFilled, IconTable } from '@tabler/icons-react';
import type { Listing } from '../api/types';
import { formatBytes } from '../components/quantities';
import { RelativeTime } from '../components/RelativeTime';
import classes from './FileBrowser.module.css';

export type Entry = Listing['entries'][number];

const icons = { folder: IconFolderFilled, file: IconFile, table: IconTable };
const mostShown = 300;

interface Props {
  listing: Listing;
  filter: string;
  selected: string;
  foldersOnly: boolean;
  onChoose: (entry: Entry) => void;
}

/** What a folder or a database holds, folders first. */
export function Entries({ listing, filter, selected, foldersOnly, onChoose }: Props) {
  const matching = listing.entries
    .filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()))
    .toSorted((a, b) => Number(b.kind === 'folder') - Number(a.kind === 'folder'));
  return (
    <>
      {matching.slice(0, mostShown).map((entry) => {
        const Picture = icons[entry.kind];
        return (
          <UnstyledButton
            key={entry.location}
            className={classes.entry}
            data-kind={entry.kind}
            aria-current={entry.location === selected}
            disabled={foldersOnly && entry.kind !== 'folder'}
            onClick={() => onChoose(entry)}
          >
            <Picture size={18} />
            <span className="message">{entry.name}</span>
            <span className={classes.detail}>{entry.kind === 'file' && formatBytes(entry.size)}</span>
            <span className={classes.detail}>{entry.modified && <RelativeTime time={entry.modified} />}</span>
          </UnstyledButton>
        );
      })}
      <Text size="sm" c="dimmed" ta="center" p="sm">
        {matching.length === 0 && (filter ? 'Nothing matches.' : 'There is nothing in here.')}
        {(listing.truncated || matching.length > mostShown) &&
          'There is more. Filter, or type the path above.'}
      </Text>
    </>
  );
}
