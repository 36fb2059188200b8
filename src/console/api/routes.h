// The route table. Each part is a file in routes/.
#pragma once

#include "console/api/route.h"

namespace flatbed::console {

ApiRoutes AdminRoutes();
ApiRoutes AgentRoutes();
ApiRoutes ConnectionRoutes();
ApiRoutes DocumentRoutes();
ApiRoutes FeedRoutes();
ApiRoutes JobRoutes();
ApiRoutes LinkRoutes();
ApiRoutes ProjectRoutes();
ApiRoutes ReferenceRoutes();
ApiRoutes RunRoutes();
ApiRoutes SampleRoutes();
ApiRoutes ScheduleRoutes();
ApiRoutes SessionRoutes();
ApiRoutes UserRoutes();

struct TabledRoute : ApiRoute {
  std::vector<std::string> steps;  // of the full path
  JsonValue query_schema;
  JsonValue body_schema;  // null without a body of JSON
};

const std::vector<TabledRoute>& RouteTable();
std::vector<std::string> StepsOfPath(std::string_view path);

}  // namespace flatbed::console
