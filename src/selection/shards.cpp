#include "td/selection/shards.hpp"

#include "td/base/hash.hpp"

#include <algorithm>

namespace td::selection {

Shard::Shard(std::size_t index, std::size_t count, std::vector<PlannedClass> plan, Seconds startup_time)
    : m_index(index), m_count(count) {
  // Longest-processing-time-first: each class goes to the shard with the lowest load.
  std::ranges::sort(plan, std::greater(), [](const PlannedClass& planned) {
    return std::tie(planned.duration, planned.project, planned.framework, planned.name);
  });
  // The two parts of a budgeted run are balanced separately.
  std::vector<Seconds> running_loads(count);
  std::vector<Seconds> deferred_loads(count);
  for (const PlannedClass& planned : plan) {
    if (planned.runs || planned.is_deferred) {
      std::vector<Seconds>& loads = planned.is_deferred ? deferred_loads : running_loads;
      const auto lowest = std::ranges::min_element(loads);
      *lowest += planned.duration + startup_time;
      m_assignments[{planned.project, planned.framework, planned.name}] =
          static_cast<std::size_t>(lowest - loads.begin());
    }
  }
}

bool Shard::contains_class(const std::string& project, const std::string& framework,
                           const std::string& class_name) const {
  const auto assignment = m_assignments.find({project, framework, class_name});
  const std::size_t shard = assignment != m_assignments.end()
                                ? assignment->second
                                : Hasher().add(project).add(framework).add(class_name).finish() % m_count;
  return shard + 1 == m_index;
}

} // namespace td::selection
