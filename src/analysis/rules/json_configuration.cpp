// JsonConfigurationProvider parses a file into a dictionary, and exposes that only through TryGet and
// GetChildKeys. A derived class, and any other file provider, may use the entire file.

#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/fingerprint/keyed_file.hpp"
#include "td/trace_log/library_hook_table.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

constexpr std::uint32_t k_min_configuration_version = 6;

bool has_file_event(const std::vector<LogEntry>& entries, std::string_view file_name) {
  return std::ranges::any_of(entries, [&](const LogEntry& entry) {
    return is_file_event(entry.event) && trace_log::get_file_name(entry.text) == file_name;
  });
}

// Returns the files that only instances of JsonConfigurationProvider read. A provider logs a relative path,
// so the files are matched by name.
std::set<std::string> find_json_files(const std::vector<LogEntry>& entries) {
  std::set<std::string_view> json_names;
  std::set<std::string_view> other_names;
  for (const LogEntry& entry : entries) {
    const bool is_json = has_receiver(entry, Receiver::json_provider);
    if (entry.event == Event::configuration_data_read && is_json) {
      return {};
    }
    if (entry.event == Event::file_size_read) {
      other_names.insert(trace_log::get_file_name(entry.text));
    } else if (entry.event == Event::configuration_file_loaded) {
      const std::string_view name = trace_log::get_file_name(entry.text);
      // A custom IFileProvider may have mapped the name to any file.
      if (!is_json && !has_file_event(entries, name)) {
        return {};
      }
      (is_json ? json_names : other_names).insert(name);
    }
  }
  if (json_names.empty()) {
    return {};
  }
  std::set<std::string> paths = find_exclusive_reads(entries, trace_log::k_file_configuration_module,
                                                     trace_log::k_physical_files_module);
  std::erase_if(paths, [&](const std::string& path) {
    const std::string_view name = trace_log::get_file_name(path);
    return !json_names.contains(name) || other_names.contains(name) ||
           fingerprint::get_keyed_format(name) != fingerprint::KeyedFormat::configuration;
  });
  return paths;
}

class JsonConfigurationRule final : public LibraryRule {
public:
  std::vector<KeyedReads> find_keyed_reads(const std::vector<LogEntry>& entries) const override {
    KeyedReads reads{find_json_files(entries)};
    if (reads.paths.empty() ||
        !are_libraries_hooked(entries,
                              {trace_log::k_configuration_module, trace_log::k_file_configuration_module,
                               trace_log::k_json_configuration_module, trace_log::k_physical_files_module},
                              k_min_configuration_version)) {
      return {};
    }
    const DependencyKind test_kind =
        has_custom_child_keys(entries) ? DependencyKind::file_section : DependencyKind::section_presence;
    for (const LogEntry& entry : entries) {
      if (!has_receiver(entry, Receiver::json_provider)) {
        continue;
      }
      if (entry.event == Event::configuration_key_read) {
        reads.lookups.emplace(DependencyKind::file_entry, entry.text);
      } else if (entry.event == Event::configuration_section_listed) {
        reads.lookups.emplace(DependencyKind::file_section, entry.text);
      } else if (entry.event == Event::configuration_section_tested) {
        reads.lookups.emplace(test_kind, entry.text);
      }
    }
    return {reads};
  }
};

} // namespace

const LibraryRule& get_json_configuration_rule() {
  static const JsonConfigurationRule k_rule;
  return k_rule;
}

} // namespace td::analysis
