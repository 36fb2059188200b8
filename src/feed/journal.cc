#include "feed/journal.h"

#include "base/text.h"
#include "feed/state.h"
#include "stores/local/local_store.h"

namespace flatbed {
namespace {

std::string PathIn(const std::string& state_folder) { return state_folder + "/journal.json"; }

}  // namespace

Result<Journal> Journal::Read(const std::string& state_folder) {
  const std::string path = PathIn(state_folder);
  if (!TRY(LocalStore()->Has(path))) return Journal();
  ARROW_ASSIGN_OR_RAISE(const auto file, LocalStore()->Open(path));
  ARROW_ASSIGN_OR_RAISE(const std::string text, file->ReadString(0, file->size().value_or(0)));
  return FromJson(text, Printable(path));
}

Status Journal::Write(const std::string& state_folder) const {
  ARROW_ASSIGN_OR_RAISE(const auto file, StageStateFile(PathIn(state_folder)));
  ARROW_RETURN_NOT_OK(file->Write(ToJson()));
  return PublishStateFile(*file);
}

}  // namespace flatbed
