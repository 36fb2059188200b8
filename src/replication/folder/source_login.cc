#include "replication/folder/source_login.h"

#include <libpq-fe.h>

namespace flatbed::replication::folder {

SourceLogin SourceLogin::Of(const Task& task) {
  if (!task.job.source_database) return {};
  const Connection& connection = *task.job.source_database;
  SourceLogin login{.user = connection.user, .passwords = {connection.password}};
  PQconninfoOption* const parsed = PQconninfoParse(connection.url.c_str(), nullptr);
  for (const PQconninfoOption* option = parsed; parsed != nullptr && option->keyword != nullptr; ++option) {
    if (option->val == nullptr) continue;
    const std::string_view key = option->keyword;
    if (key == "user" && login.user.empty()) login.user = option->val;
    if (key.ends_with("password")) login.passwords.emplace_back(option->val);
  }
  PQconninfoFree(parsed);
  std::erase(login.passwords, "");
  return login;
}

}  // namespace flatbed::replication::folder
