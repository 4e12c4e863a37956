// Derives dependencies from the reads of environment variables and configuration keys.

#include "dependency_passes.hpp"
#include "library_usage.hpp"
#include "state_analyzer.hpp"
#include "state_heuristics.hpp"
#include "td/analysis/log_settings.hpp"
#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/variables.hpp"
#include "td/trace_log/library_hook_table.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

constexpr std::uintmax_t k_max_script_size = 1 << 20;

// The runtime caches its settings, so a read counts even if the runner caused it. The installation directory
// of .NET is part of the test configuration.
bool is_runtime_setting(std::string_view name) {
  return name.starts_with("DOTNET_") && !name.starts_with("DOTNET_CLI_") && name != "DOTNET_HOST_PATH" &&
         name != "DOTNET_NOLOGO" && name != "DOTNET_MULTILEVEL_LOOKUP";
}

// The culture and the time zone are part of the test configuration, and a search of PATH counts by its
// result.
bool is_covered_elsewhere(std::string_view name) {
  return name == "PATH" || name == "TZ" || name == "LANG" || name.starts_with("LC_");
}

// The lookups that may have reached the environment variables providers with one prefix.
struct ProviderReads {
  std::set<std::string> keys;
  std::set<std::string> sections;
  bool is_root_tested = false; // True if the binder tested whether the root section is empty.
};

struct VariableReads {
  std::set<std::string> variables;
  std::map<std::string, ProviderReads> prefixes;
  bool is_read_by_managed_code = false;
  bool is_enumerated = false;
  bool is_copied_for_child = false;
  bool is_copied_for_configuration = false;
};

// The log does not identify the provider, so a lookup applies to each one that exists by then.
// WebApplicationFactory lists the root section before the application creates its provider without a prefix.
void add_provider_event(const LogEntry& entry, VariableReads& reads) {
  if (entry.event == Event::configuration_provider_created) {
    reads.prefixes.try_emplace(std::string(entry.text));
  }
  for (auto& [prefix, provider] : reads.prefixes) {
    if (entry.event == Event::configuration_key_read) {
      provider.keys.emplace(entry.text);
    } else if (entry.event == Event::configuration_section_tested && entry.text.empty()) {
      provider.is_root_tested = true;
    } else if (entry.event == Event::configuration_section_listed ||
               entry.event == Event::configuration_section_tested) {
      provider.sections.emplace(entry.text);
    }
  }
}

VariableReads collect_reads(const std::vector<LogEntry>& entries) {
  std::map<std::uint32_t, std::string_view> modules = get_module_names(entries);
  VariableReads reads;
  for (const LogEntry& entry : entries) {
    const bool is_for_test = entry.origin == Origin::user || entry.origin == Origin::watched_library;
    if (entry.event == Event::variable_read) {
      const bool is_by_system = entry.detail != 0 || modules[entry.caller] == k_process_launcher_module;
      if ((is_for_test || is_runtime_setting(entry.text)) && !fingerprint::is_ignored_variable(entry.text) &&
          !(is_by_system && is_covered_elsewhere(entry.text))) {
        reads.variables.emplace(entry.text);
        // Environment.SetEnvironmentVariable does not change the native environment.
        reads.is_read_by_managed_code |= entry.detail == 0 && !is_runtime_setting(entry.text);
      }
    } else if (entry.event == Event::environment_listed && is_for_test) {
      (modules[entry.caller] == k_process_launcher_module                  ? reads.is_copied_for_child
       : modules[entry.caller] == trace_log::k_environment_provider_module ? reads.is_copied_for_configuration
                                                                           : reads.is_enumerated) = true;
    } else if (entry.event == Event::hooks_missing) {
      reads.is_enumerated = true;
    } else if (has_receiver(entry, Receiver::environment_provider)) {
      add_provider_event(entry, reads);
    }
  }
  // Without a prefix, the root section is never empty.
  for (auto& [prefix, provider] : reads.prefixes) {
    if (provider.is_root_tested && (!prefix.empty() || has_custom_child_keys(entries))) {
      provider.sections.emplace("");
    }
  }
  return reads;
}

void find_variables_in_scripts(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  std::set<std::string_view> paths;
  for (const LogEntry& entry : entries) {
    // Only native code reads a file with no managed caller.
    std::error_code ignored;
    if (entry.event == Event::file_read && entry.origin == Origin::user && entry.caller == 0 &&
        paths.insert(entry.text).second && fs::is_regular_file(entry.text, ignored) &&
        fs::file_size(entry.text) <= k_max_script_size) {
      find_mentioned_variables(MappedFile(entry.text).get_bytes(), collector);
    }
  }
}

void add_variable(const Dependency& dependency, DependencyCollector& collector) {
  collector.add_dependency(dependency);
  // The user's command may set it for the test host alone.
  collector.has_read_secret |= dependency.kind == DependencyKind::variable && is_secret_name(dependency.name);
  // A committed pipeline file may set a secret too, and its change must not go unnoticed.
  if (fingerprint::has_omitted_secret(collector.get_checkout(), dependency)) {
    collector.has_read_secret = true;
    collector.add_unaccounted_files("reads a secret from the environment");
  }
}

} // namespace

void find_mentioned_variables(std::string_view text, DependencyCollector& collector) {
  constexpr std::string_view k_name_characters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  constexpr std::size_t k_max_name_length = 64;
  for (std::size_t start = 0;
       (start = text.find_first_of(k_name_characters, start)) != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of(k_name_characters, start);
    if (const std::string_view name = text.substr(start, end - start);
        name.size() <= k_max_name_length && fingerprint::is_ci_variable(name)) {
      collector.mentioned_variables.emplace(name);
    }
    start = end;
  }
}

void collect_variable_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  VariableReads reads = collect_reads(entries);
  const bool has_child = std::ranges::any_of(entries, [](const LogEntry& entry) {
    return entry.event == Event::program_requested || entry.event == Event::program_spawned;
  });
  // A program can read its environment without a call, as shells and interpreters do.
  const bool is_enumerated = reads.is_enumerated || collector.has_native_child ||
                             (reads.is_copied_for_child && !has_child) ||
                             (reads.is_copied_for_configuration && reads.prefixes.empty());
  if (collector.has_native_child) {
    find_variables_in_scripts(entries, collector);
  }
  // Code that lists the root section goes on to read every key.
  const bool is_root_listed = reads.prefixes.contains("") && reads.prefixes.at("").sections.contains("");
  if (is_enumerated || is_root_listed) {
    add_variable({.kind = DependencyKind::environment}, collector);
    reads.variables.insert(collector.mentioned_variables.begin(), collector.mentioned_variables.end());
  }
  for (const std::string& name : reads.variables) {
    add_variable({.kind = DependencyKind::variable, .name = name}, collector);
  }
  for (const auto& [prefix, provider] : reads.prefixes) {
    for (const std::string& key :
         prefix.empty() && is_root_listed ? std::set<std::string>() : provider.keys) {
      add_variable({.kind = DependencyKind::configuration_key, .name = prefix + key}, collector);
    }
    for (const std::string& section : provider.sections) {
      add_variable({.kind = DependencyKind::configuration_section, .name = prefix + section}, collector);
    }
  }
  if (reads.is_read_by_managed_code || is_enumerated || !reads.prefixes.empty()) {
    collector.add_with_checksum(make_marker(DependencyKind::state_read, get_environment_state()));
  }
}

} // namespace td::analysis
