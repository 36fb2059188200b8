// Making a Definition: from YAML, then from KEY=VALUE settings. complete.h has the last step. Also a feed or
// a connection, from YAML that is no file. Every failure is a mistake that starts with its place.
#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "definition/definition.h"
#include "definition/yaml.h"

namespace flatbed {

struct Connection;
struct Feed;

// `what` is for a message, as in "the definition".
Result<std::shared_ptr<const YamlNode>> LoadYaml(const std::string& path, std::string_view what);
// For a file on disk only: with each ${NAME} in its values read from the environment.
Result<std::shared_ptr<const YamlNode>> WithVariablesExpanded(const YamlNode& node);

Result<Definition> ParseDefinition(std::string_view yaml, std::string_view name);
Result<Definition> LoadDefinition(const std::string& path);

// As LoadFeed, but ${NAME} is plain text. `path` gives the feed its folder and default name, and is not read.
Result<Feed> FeedOf(const YamlNode& root, const std::string& path);
// Complete, and the same on every machine: ${NAME} is plain text, and local paths must be absolute.
Result<Connection> ConnectionOf(const std::string& name, const YamlNode& keys);

// `setting` is KEY=VALUE, as given to `flag`. A list is written as in YAML: null_values=[NA, ""].
Status ApplySetting(std::string_view flag, std::string_view setting, Definition& definition);
// `keys` is a map. Like settings, they beat what the definition states.
Status ApplyKeys(const YamlNode& keys, Definition& definition);

// Gives `target` the keys of `source` that it leaves out and that are no part of a dialect.
void HandOn(const Definition& source, Definition& target);

// Makes the paths that are still relative absolute, from `folder`.
void AnchorKeyFiles(const std::string& folder, OpenPgpKeys& keys);

}  // namespace flatbed
