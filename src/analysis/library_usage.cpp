#include "library_usage.hpp"

#include "td/assembly/structure.hpp"
#include "td/base/text.hpp"
#include "td/trace_log/library_hook_table.hpp"
#include "td/trace_log/log_settings.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

bool is_shared_framework_path(std::string_view path) {
  return path.find("/shared/Microsoft.NETCore.App/") != std::string_view::npos ||
         path.find("/shared/Microsoft.AspNetCore.App/") != std::string_view::npos;
}

} // namespace

bool are_libraries_hooked(const std::vector<LogEntry>& entries,
                          std::initializer_list<std::string_view> file_names, std::uint32_t min_version) {
  std::set<std::uint32_t> unhooked;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::module_loaded &&
        std::ranges::count(file_names, trace_log::get_file_name(entry.text)) > 0) {
      unhooked.insert(entry.module);
    } else if (entry.event == Event::library_hooked && entry.number >= min_version &&
               entry.number <= k_max_library_version) {
      unhooked.erase(entry.module);
    }
  }
  return unhooked.empty();
}

std::set<std::string> find_exclusive_reads(const std::vector<LogEntry>& entries, std::string_view reader,
                                           std::string_view prober) {
  std::map<std::uint32_t, std::string_view> modules = get_module_names(entries);
  std::set<std::string> paths;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::file_read && modules[entry.caller] == reader) {
      paths.emplace(entry.text);
    }
  }
  for (const LogEntry& entry : entries) {
    if (paths.empty() || !is_file_event(entry.event) || entry.origin == Origin::incidental) {
      continue;
    }
    const std::string_view caller = modules[entry.caller];
    const bool is_known_probe =
        entry.event == Event::file_probed && (caller == reader || (!prober.empty() && caller == prober));
    const bool is_known_read = entry.event == Event::file_read && caller == reader;
    if (!is_known_probe && !is_known_read) {
      paths.erase(std::string(entry.text));
    }
  }
  return paths;
}

bool has_matching_module(const std::vector<LogEntry>& entries,
                         const std::function<bool(const LogEntry&, const assembly::Image&)>& predicate) {
  return std::ranges::any_of(entries, [&](const LogEntry& entry) {
    if (entry.event != Event::module_loaded || is_shared_framework_path(entry.text)) {
      return false;
    }
    if (!fs::exists(entry.text)) {
      return !entry.text.empty() || entry.detail != 0; // The code is unknown, unless it was emitted.
    }
    const MappedFile file(entry.text);
    return predicate(entry, assembly::Image(file.get_bytes()));
  });
}

std::string fold_name(std::string_view name) {
  std::string folded = to_lower(name);
  std::erase_if(folded, [](char character) { return (character & 0x80) != 0; });
  return folded;
}

bool has_custom_child_keys(const std::vector<LogEntry>& entries) {
  return has_matching_module(entries, [](const LogEntry& module, const assembly::Image& image) {
    if (trace_log::get_file_name(module.text) == trace_log::k_configuration_module) {
      return false;
    }
    for (const Token method : image.get_metadata().get_rows(Table::method_def)) {
      if (assembly::get_member_name(image.get_metadata(), method).ends_with("GetChildKeys")) {
        return true;
      }
    }
    return false;
  });
}

} // namespace td::analysis
