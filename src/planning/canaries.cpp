#include "canaries.hpp"

#include "td/selection/canary.hpp"

#include <fmt/core.h>

namespace td::planning {

bool run_canaries(std::size_t module, const ModuleSelection& selection, const RunCanary& run_canary,
                  selection::TraceValidator& validator, std::vector<std::string>& notes) {
  constexpr int k_max_attempt_count = 2;
  const std::vector<Traces> groups = selection::find_canary_groups(selection, validator);
  const std::vector<TestClass> discovered = selection.get_discovered_classes();
  for (Traces group : groups) {
    for (int attempt = 0; attempt < k_max_attempt_count; ++attempt) {
      const Trace* canary = selection::choose_canary(group);
      if (canary == nullptr) {
        break;
      }
      notes.push_back(fmt::format(
          "The startup may have other services, routes or entity types, so {} ran first as a canary.",
          canary->class_name));
      group = selection::apply_canary_run(group, *canary, run_canary(module, discovered, *canary), validator);
    }
  }
  return !groups.empty();
}

} // namespace td::planning
