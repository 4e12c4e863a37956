#include "td/analysis/log_analysis.hpp"

#include "dependency_collector.hpp"
#include "dependency_passes.hpp"
#include "td/analysis/covered_code.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

namespace td::analysis {

Observation analyze_log(BuildOutput& build, const std::vector<LogEntry>& entries, const TraceScope& scope) {
  if (build.get_cache().get_checkout().framework_traits.empty()) {
    throw std::logic_error("Checkout::framework_traits is empty, so test hooks would be missed");
  }
  DependencyCollector collector(build);
  try {
    collect_process_dependencies(entries, collector);
    collect_code_dependencies(entries, scope, collector);
    collect_variable_dependencies(entries, collector);
    collect_file_dependencies(entries, collector);
    collect_resource_dependencies(entries, collector);
    collect_keyed_dependencies(entries, collector);
    collect_connection_dependencies(entries, collector);
    if (!scope.classes.empty()) {
      for (Dependency& marker : make_coverage_markers(build, entries)) {
        collector.add_with_checksum(std::move(marker));
      }
    }
    if (scope.has_skipped_test) {
      collector.get_observation().unrecorded_input = find_unrecorded_input(entries, scope, collector);
    }
  } catch (const Error& error) {
    // The message is stored in the map, which must not depend on the checkout directory.
    collector.set_untraceable(
        replace_all(error.what(), build.get_cache().get_checkout().root.string() + "/", ""));
  } catch (const fs::filesystem_error& error) {
    collector.set_untraceable("it uses a path that cannot be examined: " + error.code().message());
  } catch (const std::out_of_range&) {
    collector.set_untraceable("the trace log does not match the build output");
  }
  return collector.take_observation();
}

} // namespace td::analysis
