#include "map_age.hpp"

#include "td/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::planning {

std::optional<std::string> check_map_age(const TestPlan& plan, ChangeAttributor& attributor) {
  if (!attributor.has_base_changes()) {
    return std::nullopt;
  }
  std::size_t class_count = 0;
  std::optional<Timestamp> oldest_trace;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    class_count += static_cast<std::size_t>(
        std::ranges::count(selection::find_class_origins(plan[module], attributor.make_queries(module)),
                           selection::ChangeOrigin::base));
    for (const ClassSelection& test_class : plan[module].classes) {
      if (test_class.trace != nullptr) {
        oldest_trace = std::min(oldest_trace.value_or(Timestamp::max()), test_class.trace->confirmed);
      }
    }
  }
  if (class_count == 0 || !oldest_trace) {
    return std::nullopt;
  }
  return fmt::format("{} only for changes that are not on this branch: the map is {} old. A newer recording "
                     "would select fewer tests.",
                     format_count(class_count, "class runs", "classes run"),
                     format_duration(std::chrono::system_clock::now() - *oldest_trace));
}

} // namespace td::planning
