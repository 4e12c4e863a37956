#include "td/analysis/log_settings.hpp"

#include "rules/library_rule.hpp"
#include "td/fingerprint/external_paths.hpp"

namespace td::analysis {

using trace_log::ModuleRole;

namespace {

void add_framework_settings(const FrameworkTraits& traits, trace_log::LogSettings& settings) {
  for (const std::string_view prefix : traits.runner_module_prefixes) {
    settings.module_roles.push_back({std::string(prefix), ModuleRole::runner});
  }
  for (const std::string_view prefix : traits.assertion_module_prefixes) {
    settings.module_roles.push_back({std::string(prefix), ModuleRole::assertion_framework});
  }
  settings.startup_types.insert(settings.startup_types.end(), traits.startup_types.begin(),
                                traits.startup_types.end());
  settings.startup_namespace_prefixes.insert(settings.startup_namespace_prefixes.end(),
                                             traits.startup_namespace_prefixes.begin(),
                                             traits.startup_namespace_prefixes.end());
}

} // namespace

trace_log::LogSettings make_log_settings(const fingerprint::Checkout& checkout,
                                         const fs::path& test_assembly) {
  trace_log::LogSettings settings{
      .watched_directories = {checkout.root.string(), test_assembly.parent_path().string()},
      .module_roles = {{"System.", ModuleRole::runtime},
                       {"Microsoft.Extensions.DependencyModel.", ModuleRole::runtime},
                       {"System.Diagnostics.Process.", ModuleRole::process_launcher},
                       {"System.Diagnostics.StackTrace.", ModuleRole::incidental},
                       {"System.IO.FileSystem.Watcher.", ModuleRole::incidental}},
      // <Module> only calls the module initializers, and each first-party initializer waits at the barrier
      // itself.
      .startup_types = {"<Module>"},
  };
  for (const fs::path& directory : fingerprint::get_local_directories()) {
    settings.watched_directories.push_back(directory.string());
  }
  for (const fs::path& directory : fingerprint::get_ignored_directories(checkout)) {
    settings.ignored_directories.push_back(directory.string());
  }
  for (const auto& [file_name, version] : checkout.assemblies) {
    settings.first_party_modules.push_back(file_name);
  }
  for (const FrameworkTraits& traits : checkout.framework_traits) {
    add_framework_settings(traits, settings);
  }
  for (const LibraryRule* rule : get_library_rules()) {
    std::ranges::move(rule->get_module_roles(), std::back_inserter(settings.module_roles));
  }
  for (const Scanner& scanner : get_all_scanners()) {
    settings.module_roles.push_back({std::string(scanner.file_name), ModuleRole::scanner});
  }
  return settings;
}

} // namespace td::analysis
