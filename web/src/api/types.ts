// What the JSON API takes and gives. /api/v1/openapi.json describes the same routes for other programs.

/** ISO 8601, in UTC. */
export type Time = string;

export interface Page<T> {
  items: T[];
  /** The `after` of the next page. */
  next: string | null;
}

/** In rising order: each may do what those before it may. */
export type Role = 'member' | 'manager' | 'contributor' | 'owner';

export interface User {
  id: number;
  name: string;
  email: string;
  admin: boolean;
  disabled: boolean;
  has_password: boolean;
}

export interface Session {
  user: User;
  csrf: string;
  has_mail: boolean;
  version: string;
}

export interface ApiToken {
  id: number;
  name: string;
  created_at: Time;
  expires_at: Time;
}

export interface Project {
  id: number;
  name: string;
  description: string;
  /** The caller's. An administrator is an owner everywhere. */
  role: Role;
}

export interface Member {
  user_id: number;
  name: string;
  email: string;
  role: Role;
}

export interface Sharing {
  all_projects: boolean;
  projects: number[];
}

/** An uploaded file, or a location that an agent reaches. */
export interface Sample {
  project_id: number;
  /** For people. */
  name?: string;
  upload_id?: number;
  agent_id?: number;
  location?: string;
}

export type StepKind = 'validation' | 'filter' | 'transformation';

/** A definition or a step, as lists have it. */
export interface DocumentSummary extends Sharing {
  id: number;
  kind: 'definition' | StepKind;
  name: string;
  description: string;
  /** Of a definition, if it states one. */
  format: string;
  /** Of a step, which is shared as its definition is. */
  definition_id: number | null;
  /** The latest published one. */
  version: number | null;
  /** Whether the draft differs from that. */
  has_changes: boolean;
  can_edit: boolean;
  updated_at: Time;
  updated_by: string;
}

export interface Document extends DocumentSummary {
  /** The draft. A step has the one key `rules`, `filter` or `columns`. */
  yaml: string;
  /** A save must name the one that it started from. */
  revision: number;
  /** Why the draft cannot be published. */
  problem: string | null;
  sample: Sample | null;
}

export interface Version {
  number: number;
  yaml: string;
  note: string;
  published_at: Time;
  published_by: string;
}

export interface Use {
  kind: 'feed' | StepKind;
  id: number;
  name: string;
  /** Null where the latest is followed. */
  version: number | null;
}

export interface Option {
  key: string;
  topic: string;
  /** The formats, or types of connection, that have the key. Empty for all. */
  formats: string[];
  takes: 'text' | 'flag' | 'number' | 'number_or_text' | 'choice' | 'type' | 'text_list' | 'nested';
  choices: string[];
  /** These two are Markdown. */
  left_out: string;
  meaning: string;
  secret: boolean;
}

export type Options = Record<
  | 'definition'
  | 'field'
  | 'rule'
  | 'record'
  | 'connection'
  | 'feed'
  | 'replication'
  | 'alerts'
  | 'expectation',
  Option[]
>;

export type Severity = 'info' | 'warning' | 'error';

export interface Problem {
  /** 0 for the file as a whole. */
  line: number;
  field: string | null;
  value: string | null;
  code: string;
  message: string;
  severity: Severity;
}

export interface PreviewCell {
  state: 'value' | 'null' | 'hidden' | 'not_computed';
  text: string;
  severity: Severity | null;
}

export interface Preview {
  /** Why there are no rows: a mistake in the definition or a step, or a file that cannot be read. */
  failure: string | null;
  /** One for each record type. */
  tables: { name: string; columns: { name: string; type: string }[] }[];
  /** A malformed record has no cells, and its text in `record`. */
  rows: {
    table: number;
    line: number;
    cells: PreviewCell[];
    record: PreviewCell;
    severity: Severity | null;
  }[];
  problems: Problem[];
  notes: string[];
  has_more: boolean;
}

export interface Listing {
  entries: {
    name: string;
    location: string;
    kind: 'folder' | 'file' | 'table';
    size: number;
    modified: Time | null;
  }[];
  truncated: boolean;
}

export type Keys = Record<string, unknown>;

export interface Connection extends Sharing {
  id: number;
  name: string;
  type: string;
  address: string;
  /** With `type`, and without secrets. */
  keys: Keys;
  /** The keys whose secrets are stored. */
  secrets: string[];
  revision: number;
  can_edit: boolean;
}

export interface Reference {
  id: number;
  /** Null follows the latest. */
  version: number | null;
}

export type RunStatus =
  'queued' | 'running' | 'ok' | 'ok_with_rejects' | 'refused' | 'failed' | 'cancelled' | 'lost';

export interface HeldFile {
  file: string;
  reason: string;
  /** Empty if only a corrected file or definition helps. */
  actions: ('load' | 'skip' | 'append' | 'supersede')[];
}

export interface FeedSummary {
  id: number;
  project_id: number;
  name: string;
  description: string;
  agent_id: number;
  /** Whether it watches its folder, or streams changes, for good. */
  continuous: boolean;
  /** Neither schedules nor `continuous` start it. */
  paused: boolean;
  /** These three are for people. */
  source: string;
  target: string;
  mode: string;
  /** The last that has ended. */
  last_run: { id: number; status: RunStatus; finished_at: Time } | null;
  active_run_id: number | null;
  next_at: Time | null;
  held_count: number;
}

export type FeedSecret = 'source_passphrase' | 'target_passphrase' | 'webhook';

export interface Feed extends FeedSummary {
  /** The keys of a feed's file, without `name`, `definition`, secrets, and the `smtp` and `from` of alerts. */
  yaml: string;
  source_definition: Reference | null;
  target_definition: Reference | null;
  /** On the source's definition. At most one is a transformation. */
  steps: Reference[];
  owner_id: number;
  owner: string;
  mail_owner: boolean;
  secrets: FeedSecret[];
  held: HeldFile[];
  revision: number;
}

export interface Counts {
  rows_read: number;
  rows_written: number;
  rows_rejected: number;
  rows_filtered: number;
  rows_skipped: number;
}

export interface Run extends Counts {
  id: number;
  project_id: number;
  feed_id: number;
  feed: string;
  agent_id: number;
  job_run_id: number | null;
  trigger: 'manual' | 'upload' | 'schedule' | 'job' | 'retry' | 'recovery' | 'continuous';
  started_by: string;
  status: RunStatus;
  message: string;
  queued_at: Time;
  started_at: Time | null;
  finished_at: Time | null;
  seconds: number | null;
  inputs: number;
  progress: { file: string; read: number; size: number | null } | null;
  cancelling: boolean;
  versions: { id: number; kind: 'definition' | StepKind; name: string; version: number }[];
}

/** A file or table of a run. */
export interface RunInput extends Counts {
  number: number;
  file: string;
  target: string;
  status: 'ok' | 'ok_with_rejects' | 'refused' | 'failed';
  message: string;
  notes: string[];
  problems: Problem[];
  has_rejects: boolean;
  has_reasons: boolean;
}

export interface LagReading {
  at: Time;
  seconds: number | null;
  retained_bytes: number;
}

export interface Job {
  id: number;
  project_id: number;
  name: string;
  description: string;
  feeds: { feed_id: number; enabled: boolean }[];
  on_failure: 'stop' | 'continue';
  /** When its owner gets a mail. */
  mail: 'never' | 'failure' | 'always';
  owner: string;
  last_run: { id: number; status: JobRun['status']; finished_at: Time | null } | null;
  next_at: Time | null;
  revision: number;
}

export interface JobRun {
  id: number;
  job_id: number;
  status: 'running' | 'ok' | 'failed' | 'cancelled';
  started_by: string;
  started_at: Time;
  finished_at: Time | null;
}

export interface Timing {
  kind: 'once' | 'daily' | 'weekly' | 'monthly' | 'cron';
  timezone: string;
  /** yyyy-MM-dd: the day of `once`, or the first of `daily`. */
  date?: string;
  /** HH:mm, for all but `cron`. */
  times?: string[];
  every_days?: number;
  /** 1 is Monday. */
  weekdays?: number[];
  /** Left out, all. */
  months?: number[];
  days?: number[];
  cron?: string;
}

export interface Schedule {
  id: number;
  feed_id: number | null;
  job_id: number | null;
  timing: Timing;
  enabled: boolean;
  next_times: Time[];
}

export interface Agent {
  id: number;
  name: string;
  built_in: boolean;
  health: 'online' | 'offline' | 'not_enrolled';
  seen_at: Time | null;
  host: string;
  timezone: string;
  version: string;
  running: number;
  /** Only an administrator gets these three filled. */
  folders: string[];
  hosts: string[];
  commands: string[];
}

export interface MailSettings {
  url: string;
  user: string;
  from: string;
  has_password: boolean;
}

export interface AuditEntry {
  id: number;
  at: Time;
  user: string;
  address: string;
  action: string;
  subject: string;
}
