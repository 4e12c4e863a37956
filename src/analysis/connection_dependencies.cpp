// Derives dependencies from connections: on the files from which an untraced server may have been started.

#include "dependency_passes.hpp"
#include "rules/library_rule.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

bool is_third_party_server_client(std::string_view file_name) {
  return std::ranges::any_of(get_library_rules(), [&](const LibraryRule* rule) {
    return rule->is_third_party_server_client(file_name);
  });
}

} // namespace

void collect_connection_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  std::map<std::uint32_t, std::string_view> modules = get_module_names(entries);
  std::set<std::string_view> listening_addresses;
  std::set<std::string>& endpoints = collector.get_observation().endpoints;
  bool may_be_first_party = !endpoints.empty(); // A named pipe was opened.
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::listened) {
      listening_addresses.insert(entry.text);
    } else if (entry.event == Event::connected && entry.origin != Origin::runner &&
               entry.origin != Origin::loader && !listening_addresses.contains(entry.text)) {
      endpoints.emplace(entry.text);
      may_be_first_party = may_be_first_party || !is_third_party_server_client(modules[entry.caller]);
    }
  }
  if (endpoints.empty()) {
    collector.get_observation().executed_blocks.clear();
    return;
  }
  collector.add_unaccounted_files("connects to another process");
  if (may_be_first_party) {
    collector.add_if_computable({.kind = DependencyKind::project_sources});
    for (const auto& [assembly, project] : collector.get_checkout().runnable_projects) {
      if (!collector.started_assemblies.contains(assembly)) {
        collector.add_if_computable({.kind = DependencyKind::project_sources, .name = project});
      }
    }
  }
}

} // namespace td::analysis
