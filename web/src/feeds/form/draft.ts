import type { Feed, FeedSecret, Options } from '../../api/types';
import type { Planned } from '../../schedules/TimingDialog';
import type { FeedKeys } from './feedKeys';

/** The folder of the files that are uploaded to a feed by hand. */
export const inbox = 'uploads/';

/** What a feed's form edits, as the API takes it. */
export interface FeedDraft extends Pick<
  Feed,
  | 'name'
  | 'description'
  | 'agent_id'
  | 'yaml'
  | 'source_definition'
  | 'target_definition'
  | 'steps'
  | 'continuous'
  | 'owner_id'
  | 'mail_owner'
> {
  secrets: Partial<Record<FeedSecret, string>>;
}

export function draftOf(feed: Feed): FeedDraft {
  const {
    name,
    description,
    agent_id,
    yaml,
    source_definition,
    target_definition,
    steps,
    continuous,
    owner_id,
    mail_owner,
  } = feed;
  return {
    name,
    description,
    agent_id,
    yaml,
    source_definition,
    target_definition,
    steps,
    continuous,
    owner_id,
    mail_owner,
    secrets: {},
  };
}

/** What each section of the form is given. */
export interface FeedForm {
  projectId: number;
  /** Undefined in the wizard. */
  saved: Feed | undefined;
  draft: FeedDraft;
  change: (some: Partial<FeedDraft>) => void;
  keys: FeedKeys;
  options: Options;
  /** In the wizard, the schedules that are stored once the feed is. */
  planned?: { items: Planned[]; set: (items: Planned[]) => void };
}
