#include "console/catalogue/migrations.h"

#include "base/formatted.h"

namespace flatbed::console {
namespace {

// A released migration never changes. Ids are never used again, so an old link cannot lead to something new.
constexpr auto kMigrations = std::to_array<std::string_view>({R"sql(
CREATE TABLE users (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, email TEXT NOT NULL COLLATE NOCASE UNIQUE,
  password_hash TEXT, admin BOOLEAN NOT NULL, disabled BOOLEAN NOT NULL DEFAULT 0);
CREATE TABLE projects (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL COLLATE NOCASE UNIQUE, description TEXT NOT NULL);
CREATE TABLE members (
  user_id INTEGER NOT NULL REFERENCES users,
  project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
  role INTEGER NOT NULL, PRIMARY KEY (user_id, project_id)) WITHOUT ROWID;

-- The sets of projects to which things are open. The first is all projects.
CREATE TABLE audiences (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE);
CREATE TABLE audience_projects (
  audience_id INTEGER NOT NULL REFERENCES audiences,
  project_id INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
  PRIMARY KEY (audience_id, project_id)) WITHOUT ROWID;
CREATE INDEX audiences_of_project ON audience_projects (project_id);
INSERT INTO audiences VALUES (1, 'all');
CREATE TRIGGER all_projects AFTER INSERT ON projects
  BEGIN INSERT INTO audience_projects VALUES (1, new.id); END;

CREATE TABLE agents (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL COLLATE NOCASE UNIQUE, seen_at TEXT,
  host TEXT NOT NULL DEFAULT '', timezone TEXT NOT NULL DEFAULT '', version TEXT NOT NULL DEFAULT '',
  folders JSON TEXT NOT NULL DEFAULT '[]', hosts JSON TEXT NOT NULL DEFAULT '[]',
  commands JSON TEXT NOT NULL DEFAULT '[]');
INSERT INTO agents (id, name) VALUES (1, 'Built-in');

CREATE TABLE tokens (
  id INTEGER PRIMARY KEY AUTOINCREMENT, hash TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, name TEXT,
  user_id INTEGER REFERENCES users, agent_id INTEGER REFERENCES agents ON DELETE CASCADE,
  created_at TEXT NOT NULL, expires_at TEXT);
CREATE INDEX tokens_of_user ON tokens (user_id, kind);

CREATE TABLE uploads (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER NOT NULL, agent_id INTEGER, name TEXT NOT NULL,
  size INTEGER, created_at TEXT NOT NULL);

-- Definitions, and the steps on them.
CREATE TABLE documents (
  id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, definition_id INTEGER REFERENCES documents,
  name TEXT NOT NULL COLLATE NOCASE, description TEXT NOT NULL,
  audience_id INTEGER NOT NULL REFERENCES audiences,
  format TEXT NOT NULL, version INTEGER, has_changes BOOLEAN NOT NULL DEFAULT 1,
  revision INTEGER NOT NULL DEFAULT 1, updated_at TEXT NOT NULL, updated_by TEXT NOT NULL, sample JSON TEXT,
  yaml TEXT NOT NULL);
CREATE UNIQUE INDEX document_names ON documents (coalesce(definition_id, 0), name);
CREATE INDEX documents_in_order ON documents (definition_id, name, id, audience_id, version);
CREATE TABLE versions (
  document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, number INTEGER NOT NULL,
  note TEXT NOT NULL, published_at TEXT NOT NULL, published_by TEXT NOT NULL, yaml TEXT NOT NULL,
  PRIMARY KEY (document_id, number));
CREATE TRIGGER versions_stay BEFORE UPDATE ON versions
  BEGIN SELECT raise(ABORT, 'a version never changes'); END;

CREATE TABLE connections (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL COLLATE NOCASE UNIQUE, type TEXT NOT NULL,
  address TEXT NOT NULL, audience_id INTEGER NOT NULL REFERENCES audiences, keys JSON TEXT NOT NULL,
  secrets JSON TEXT NOT NULL, sealed TEXT NOT NULL, revision INTEGER NOT NULL DEFAULT 1);

CREATE TABLE feeds (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER NOT NULL REFERENCES projects,
  name TEXT NOT NULL COLLATE NOCASE, description TEXT NOT NULL, agent_id INTEGER NOT NULL REFERENCES agents,
  folder TEXT NOT NULL, owner_id INTEGER NOT NULL REFERENCES users, mail_owner BOOLEAN NOT NULL,
  continuous BOOLEAN NOT NULL, paused BOOLEAN NOT NULL, source TEXT NOT NULL, target TEXT NOT NULL,
  mode TEXT NOT NULL, last_run_id INTEGER, rests_until TEXT,
  captures BOOLEAN NOT NULL, may_hold_slot BOOLEAN NOT NULL DEFAULT 0,
  revision INTEGER NOT NULL DEFAULT 1, secrets JSON TEXT NOT NULL, sealed TEXT NOT NULL, yaml TEXT NOT NULL,
  held JSON TEXT NOT NULL DEFAULT '[]', UNIQUE (project_id, name));
CREATE INDEX feeds_in_order ON feeds (name);
CREATE INDEX continuous_feeds ON feeds (paused) WHERE continuous;
-- `part` is source_definition, target_definition or steps. Without a version, the latest is used.
CREATE TABLE feed_documents (
  feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE, place INTEGER NOT NULL, part TEXT NOT NULL,
  document_id INTEGER NOT NULL REFERENCES documents, version INTEGER,
  PRIMARY KEY (feed_id, place)) WITHOUT ROWID;
CREATE INDEX feeds_of_document ON feed_documents (document_id);
CREATE TABLE lag (
  id INTEGER PRIMARY KEY, feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE, at TEXT NOT NULL,
  seconds REAL, retained_bytes INTEGER NOT NULL);
CREATE INDEX lag_of_feed ON lag (feed_id);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER NOT NULL REFERENCES projects,
  name TEXT NOT NULL COLLATE NOCASE, description TEXT NOT NULL, on_failure TEXT NOT NULL, mail TEXT NOT NULL,
  owner_id INTEGER NOT NULL REFERENCES users, revision INTEGER NOT NULL DEFAULT 1, UNIQUE (project_id, name));
CREATE TABLE job_feeds (
  job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, place INTEGER NOT NULL,
  feed_id INTEGER NOT NULL REFERENCES feeds, enabled BOOLEAN NOT NULL,
  PRIMARY KEY (job_id, place)) WITHOUT ROWID;
-- `remaining` has the ids of the feeds that have yet to start.
CREATE TABLE job_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, job_id INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
  status TEXT NOT NULL, remaining JSON TEXT NOT NULL, started_by TEXT NOT NULL, started_at TEXT NOT NULL,
  finished_at TEXT);
CREATE INDEX runs_of_job ON job_runs (job_id);

CREATE TABLE schedules (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER NOT NULL,
  feed_id INTEGER REFERENCES feeds ON DELETE CASCADE, job_id INTEGER REFERENCES jobs ON DELETE CASCADE,
  timing JSON TEXT NOT NULL, enabled BOOLEAN NOT NULL, next_at TEXT);
CREATE INDEX schedules_due ON schedules (next_at);
CREATE INDEX schedules_of_feed ON schedules (feed_id);
CREATE INDEX schedules_of_job ON schedules (job_id);

-- `task` names the work on the agent, and `events` is the number of the last event heard of it.
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, project_id INTEGER NOT NULL,
  feed_id INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE, agent_id INTEGER NOT NULL, job_run_id INTEGER,
  trigger TEXT NOT NULL, started_by TEXT NOT NULL, status TEXT NOT NULL, message TEXT NOT NULL DEFAULT '',
  queued_at TEXT NOT NULL, started_at TEXT, finished_at TEXT, inputs INTEGER NOT NULL DEFAULT 0,
  rows_read INTEGER NOT NULL DEFAULT 0, rows_written INTEGER NOT NULL DEFAULT 0,
  rows_rejected INTEGER NOT NULL DEFAULT 0, rows_filtered INTEGER NOT NULL DEFAULT 0,
  rows_skipped INTEGER NOT NULL DEFAULT 0, progress JSON TEXT, cancelling BOOLEAN NOT NULL DEFAULT 0,
  versions JSON TEXT NOT NULL DEFAULT '[]', options JSON TEXT, task TEXT, events INTEGER NOT NULL DEFAULT 0);
CREATE INDEX runs_of_project ON runs (project_id);
CREATE INDEX runs_of_project_by_status ON runs (project_id, status);
CREATE INDEX runs_of_feed ON runs (feed_id);
CREATE INDEX runs_of_feed_by_status ON runs (feed_id, status);
CREATE INDEX runs_by_status ON runs (status);
CREATE INDEX runs_of_job_run ON runs (job_run_id) WHERE job_run_id IS NOT NULL;
CREATE UNIQUE INDEX run_of_task ON runs (task) WHERE task IS NOT NULL;
CREATE TABLE inputs (
  run_id INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL, file TEXT NOT NULL,
  target TEXT NOT NULL, status TEXT NOT NULL, message TEXT NOT NULL, is_of_changes BOOLEAN NOT NULL,
  rows_read INTEGER NOT NULL, rows_written INTEGER NOT NULL, rows_rejected INTEGER NOT NULL,
  rows_filtered INTEGER NOT NULL, rows_skipped INTEGER NOT NULL, rejects TEXT NOT NULL, reasons TEXT NOT NULL,
  notes JSON TEXT NOT NULL, problems JSON TEXT NOT NULL, PRIMARY KEY (run_id, number));

CREATE TABLE mail_settings (
  id INTEGER PRIMARY KEY CHECK (id = 1), url TEXT NOT NULL, user TEXT NOT NULL, sender TEXT NOT NULL,
  has_password BOOLEAN NOT NULL, sealed TEXT NOT NULL);
-- A letter that has been sent has no `next_at`, and stays a while so that it is not sent again.
CREATE TABLE letters (
  id TEXT NOT NULL, recipient TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL,
  written_at TEXT NOT NULL, attempts INTEGER NOT NULL DEFAULT 0, next_at TEXT, PRIMARY KEY (id, recipient));
CREATE INDEX letters_due ON letters (next_at);

CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT NOT NULL, user TEXT NOT NULL, address TEXT NOT NULL,
  action TEXT NOT NULL, subject TEXT NOT NULL);
)sql"});

}  // namespace

Status Migrate(Db& db) {
  const auto version = static_cast<size_t>(NumberMember(TRY(db.One("PRAGMA user_version")), "user_version"));
  if (version > kMigrations.size()) {
    return Mistake("the catalogue has version {}, and this Flatbed knows only {}; use a later release",
                   version, kMigrations.size());
  }
  ARROW_RETURN_NOT_OK(db.RunScript("PRAGMA journal_mode = WAL"));
  for (size_t done = version; done < kMigrations.size(); ++done) {
    ARROW_RETURN_NOT_OK(db.Transact(
        [&] { return db.RunScript(Formatted("{} PRAGMA user_version = {}", kMigrations[done], done + 1)); }));
  }
  return Status::OK();
}

}  // namespace flatbed::console
