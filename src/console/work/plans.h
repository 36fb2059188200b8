// What an agent is sent, made of the catalogue's rows. A task holds only the connections that it names and
// that are open to its project.
#pragma once

#include <cstdint>

#include "console/catalogue/catalogue.h"
#include "console/catalogue/vault.h"

namespace flatbed::console {

// Adds what the agent may touch, and the connections.
Result<JsonValue> CompleteTask(Db& db, const Vault& vault, JsonValue task, int64_t agent, int64_t project);

// Each has the `part` that a document plays, its `id`, and a `version` or null for the latest.
Result<JsonValue> ReferencesOfFeed(Db& db, int64_t feed);
// The `plan`, as AssembleFeed takes it, and the `versions` in it. `feed` has a `project_id`, `name` and
// `yaml`.
Result<JsonValue> PlanOf(Db& db, const JsonValue& feed, const JsonValue& secrets,
                         const JsonValue& references);
// The mistake, which does not tell whether the document exists.
Status UnusableDocument();
// `task`, completed for the feed on its agent.
Result<JsonValue> TaskOfFeed(Db& db, const Vault& vault, JsonValue task, int64_t feed);

}  // namespace flatbed::console
