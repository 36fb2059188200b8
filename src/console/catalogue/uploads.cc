#include "console/catalogue/uploads.h"

#include "base/formatted.h"
#include "base/text.h"
#include "console/failure.h"
#include "feed/state.h"
#include "stores/local/local_store.h"

namespace flatbed::console {

Result<JsonValue> Uploads::Receive(Db& db, const JsonValue& about, const Request& request) const {
  const std::string name = TextMember(about, "name");
  if (name.starts_with('.') || name.size() > 200 || name.find_first_of("/\\") != name.npos)
    return Mistake("{} cannot be the name of a file.", Quoted(name));
  const JsonValue used =
      TRY(db.One("SELECT sum(size) AS size FROM uploads WHERE project_id = :project_id", about));
  if (NumberMember(used, "size") >= kUploadsOfProject) {
    return Failure(Http::kTooLarge,
                   "The project's samples pass the limit of 10 GiB. Those that no definition "
                   "uses are removed after a day.");
  }
  JsonValue upload = TRY(db.One(R"(
      INSERT INTO uploads (project_id, agent_id, name, created_at)
        VALUES (:project_id, :agent_id, :name, :now)
      RETURNING id, name)",
                                about));
  const auto file = TRY(StageStateFile(PathOf(upload["id"])));
  int64_t size = 0;
  ARROW_RETURN_NOT_OK(request.ReadBody(kLargestUpload, [&](std::string_view piece) {
    size += std::ssize(piece);
    return file->Write(piece);
  }));
  ARROW_RETURN_NOT_OK(PublishStateFile(*file));
  upload["size"] = size;
  ARROW_RETURN_NOT_OK(db.Run("UPDATE uploads SET size = :size WHERE id = :id", upload));
  return upload;
}

std::string Uploads::PathOf(int64_t id) const { return Formatted("{}/{}", folder_, id); }

Status Uploads::Remove(Db& db, int64_t id) const {
  ARROW_RETURN_NOT_OK(LocalStore()->Remove(PathOf(id)));
  return db.Run("DELETE FROM uploads WHERE id = :id", {{"id", id}});
}

Status Uploads::RemoveUnused(Db& db) const {
  const JsonValue unused = TRY(db.Rows(R"(
      SELECT id FROM uploads WHERE created_at < :before
      EXCEPT SELECT sample ->> 'upload_id' FROM documents)",
                                       {{"before", TimeFromNow(-std::chrono::days(1))}}));
  for (const JsonValue& upload : unused) ARROW_RETURN_NOT_OK(Remove(db, upload["id"]));
  return Status::OK();
}

}  // namespace flatbed::console
