#include "audit_maps.hpp"

#include "td/commands/commands.hpp"
#include "td/map/map.hpp"
#include "td/selection/recordings.hpp"

#include <fmt/core.h>

namespace td::audit {

void record_aged_map(const ScratchRepository& repository, std::size_t map_age, const fs::path& aged_map) {
  commands::Terminal silent_terminal(commands::Verbosity::silent);
  commands::Options options = repository.get_options();
  options.map = aged_map;
  repository.check_out_commit(fmt::format("{}~{}", repository.get_original_head(), map_age));
  commands::run_record_command(options, silent_terminal);
  repository.check_out_commit(repository.get_initial_commit());
}

void copy_discovery_traces(const MapContents& map, const fs::path& aged_map) {
  map::Writer writer(aged_map);
  for (const Trace& trace : map.traces) {
    if (trace.is_discovery()) {
      std::vector<Dependency> dependencies;
      for (const Dependency* dependency : selection::collect_dependencies(map, {&trace})) {
        dependencies.push_back(*dependency);
      }
      // The aged recording must remain the latest one, because its manifest lists the changes since then.
      Trace copy = trace;
      copy.confirmed = {};
      copy.manifest.clear();
      writer.add_trace(copy, dependencies, {});
    }
  }
}

std::optional<std::string> find_shared_resource(const MapContents& map) {
  for (const Trace& trace : map.traces) {
    if (trace.outcome == TraceOutcome::untraceable) {
      return fmt::format("td cannot trace {}", trace.is_discovery() ? trace.project : trace.class_name);
    }
  }
  for (const Dependency& dependency : map.dependencies) {
    if (get_category(dependency.kind) == DependencyCategory::repository) {
      return "a test uses another process";
    }
    if (dependency.kind == DependencyKind::file_write && !dependency.path.starts_with(k_in_output) &&
        !dependency.path.starts_with(k_in_repository)) {
      return "a test leaves a file outside the repository";
    }
  }
  return std::nullopt;
}

} // namespace td::audit
