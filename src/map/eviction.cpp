#include "td/map/map.hpp"

#include <algorithm>

namespace td::map {

namespace {

constexpr auto k_trace_lifetime = std::chrono::days(30);
constexpr auto k_branch_lifetime = std::chrono::days(14);
constexpr std::size_t k_max_traces_per_test = 20;
constexpr std::size_t k_retained_newest_count = 6;
// This is enough for more than a million files.
constexpr std::size_t k_max_total_manifest_size = std::size_t{32} << 20;

// Returns the index of the least useful of `traces`, which are sorted newest first.
//
// A branch needs the trace that was valid at its merge base. Few branches are older than k_branch_lifetime.
// Within that period, the trace that was valid for the shortest time serves the fewest branches. A failing
// trace may override an older passing one, so it is evicted only if it is the oldest.
std::size_t find_eviction_index(const std::vector<const Trace*>& traces, Timestamp now) {
  std::size_t best_index = traces.size() - 1;
  if (now - traces[best_index]->confirmed > k_branch_lifetime) {
    return best_index;
  }
  const auto get_valid_duration = [&](std::size_t index) {
    return traces[index]->confirmed - traces[index]->recorded;
  };
  for (std::size_t index = best_index; index-- > k_retained_newest_count;) {
    if (traces[index]->outcome == TraceOutcome::passed &&
        get_valid_duration(index) < get_valid_duration(best_index)) {
      best_index = index;
    }
  }
  return best_index;
}

} // namespace

std::vector<std::int64_t> choose_evictions(const std::vector<Trace>& traces, Timestamp now) {
  using TestKey = std::tuple<const std::string&, const std::string&, const TestConfiguration&,
                             const std::string&, const std::string&>;
  std::map<TestKey, std::vector<const Trace*>> traces_by_test;
  std::vector<std::int64_t> evicted_ids;
  for (const Trace& trace : traces) {
    if (now - trace.confirmed > k_trace_lifetime) {
      evicted_ids.push_back(trace.id);
    } else {
      traces_by_test[std::tie(trace.project, trace.framework, trace.configuration, trace.class_name,
                              trace.method)]
          .push_back(&trace);
    }
  }
  for (auto& [test, retained] : traces_by_test) {
    while (retained.size() > k_max_traces_per_test) {
      const auto evicted = retained.begin() + static_cast<std::ptrdiff_t>(find_eviction_index(retained, now));
      evicted_ids.push_back((*evicted)->id);
      retained.erase(evicted);
    }
  }
  return evicted_ids;
}

std::set<std::string> choose_manifests(const std::vector<Trace>& traces,
                                       const std::map<std::string, std::size_t>& sizes) {
  std::set<std::tuple<std::string, std::string, TestConfiguration>> visited_modules;
  std::set<std::string> names;
  std::size_t total_size = 0;
  for (const Trace& trace : traces) {
    if (!trace.is_discovery() ||
        !visited_modules.emplace(trace.project, trace.framework, trace.configuration).second ||
        trace.manifest.empty()) {
      continue;
    }
    const auto manifest = sizes.find(trace.manifest);
    if (manifest != sizes.end() && total_size + manifest->second <= k_max_total_manifest_size &&
        names.insert(manifest->first).second) {
      total_size += manifest->second;
    }
  }
  return names;
}

} // namespace td::map
