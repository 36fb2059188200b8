#include "agent/work/assigned_feed.h"

#include "agent/assembly.h"
#include "feed/route.h"
#include "stores/local/local_store.h"

namespace flatbed::agent {

Result<AssignedFeed> AssignedFeed::Of(const Assignment& assignment) {
  Feed feed = TRY(AssembleFeed(MemberOf(assignment.task, "plan")));
  const std::string uploads = assignment.folder + "/uploads";
  ARROW_RETURN_NOT_OK(LocalStore()->MakeFolders(uploads));
  Job job = TRY(UnlocatedJobOf(feed, assignment.threads));
  ARROW_RETURN_NOT_OK(LocateSource(feed.source.location, feed.folder, job));
  ARROW_RETURN_NOT_OK(LocateTarget(feed.target.location, feed.folder, job));

  const std::string source = FullNameOf(job.source, job.source_database);
  const bool takes_uploads = LiesWithin(source, uploads);
  // An upload appears whole.
  if (takes_uploads && !feed.settle) feed.settle = Duration::zero();
  for (const auto& [side, path] : {std::pair<std::string, std::string>("source", takes_uploads ? "" : source),
                                   {"target", FullNameOf(job.target.value_or(""), job.target_database)}}) {
    if (LiesWithin(path, assignment.folder) || LiesWithin(path, TextMember(assignment.task, "scratch")))
      return Mistake("{}: the {} needs a connection or a full path", feed.PlaceOf(side), side);
  }
  return AssignedFeed{std::move(feed), std::move(job)};
}

}  // namespace flatbed::agent
