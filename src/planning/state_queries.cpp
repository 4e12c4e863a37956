#include "state_queries.hpp"

#include "td/analysis/shared_state.hpp"
#include "td/base/error.hpp"

#include <fmt/core.h>

namespace td::planning {

namespace {

std::vector<selection::StateWrite>
collect_writes(const std::function<std::set<analysis::StateWrite>()>& find_writes) {
  try {
    std::vector<selection::StateWrite> writes;
    for (const analysis::StateWrite& write : find_writes()) {
      writes.push_back({write.state, write.name, !write.is_cache_update});
    }
    return writes;
  } catch (const Error& error) {
    return {{k_process_state, fmt::format("unknown state ({})", error.what()), true}};
  }
}

} // namespace

selection::StateWriteQueries make_state_queries(fingerprint::BuildOutput& output) {
  return {.find_method_writes =
              [&output](const Dependency& method) {
                return collect_writes([&] { return analysis::find_method_writes(output, method); });
              },
          .find_new_method_writes =
              [&output](const std::string& class_name, const std::set<Hash>& recorded_methods) {
                return collect_writes(
                    [&] { return analysis::find_new_method_writes(output, class_name, recorded_methods); });
              }};
}

} // namespace td::planning
