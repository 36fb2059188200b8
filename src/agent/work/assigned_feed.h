// The feed of a task, in its own folder on this agent.
#pragma once

#include "agent/work/assignment.h"
#include "definition/feed.h"
#include "engine/job.h"

namespace flatbed::agent {

struct AssignedFeed {
  // Of its folder only uploads/ may be the source, and none of it the target: nobody could get at the rows.
  static Result<AssignedFeed> Of(const Assignment& assignment);

  Feed feed;
  Job job;  // with both ends located
};

}  // namespace flatbed::agent
