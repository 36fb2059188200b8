#include "console/api/routes.h"

#include <ranges>

#include "base/formatted.h"
#include "console/api/shape.h"

namespace flatbed::console {

std::vector<std::string> StepsOfPath(std::string_view path) {
  return path | std::views::split('/') | std::ranges::to<std::vector<std::string>>();
}

const std::vector<TabledRoute>& RouteTable() {
  static const std::vector<TabledRoute> kTable = [] {
    std::vector<TabledRoute> table;
    for (const auto part :
         {SessionRoutes, ProjectRoutes, DocumentRoutes, SampleRoutes, ConnectionRoutes, FeedRoutes, RunRoutes,
          JobRoutes, ScheduleRoutes, AgentRoutes, LinkRoutes, UserRoutes, AdminRoutes, ReferenceRoutes}) {
      for (const ApiRoute& route : part()) {
        const bool takes_json = route.action.method != "GET" && route.shapes.takes != kRawBytes;
        table.push_back(
            {route, StepsOfPath(route.action.FullPath()),
             SchemaOfShape(Formatted("{} {}", route.shapes.query,
                                     route.shapes.lists.empty() ? "" : "limit?:integer after?:text")),
             takes_json ? SchemaOfShape(route.shapes.takes) : JsonValue()});
      }
    }
    return table;
  }();
  return kTable;
}

}  // namespace flatbed::console
