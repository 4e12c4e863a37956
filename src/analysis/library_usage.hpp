#pragma once

#include "imports.hpp"

#include <functional>

// Queries on how a process used the libraries in library_hook_table.hpp.
namespace td::analysis {

using trace_log::Receiver;

// The latest major version of those libraries whose source the hooks and rules were checked against.
constexpr std::uint32_t k_max_library_version = 11;

// Returns true if `entry`, which must come from a library hook, has `receiver`.
inline bool has_receiver(const LogEntry& entry, Receiver receiver) {
  return entry.detail == static_cast<std::uint16_t>(receiver);
}

// Returns true if each module in `entries` that has one of `file_names` is instrumented, and has a major
// version from `min_version` to k_max_library_version.
bool are_libraries_hooked(const std::vector<LogEntry>& entries,
                          std::initializer_list<std::string_view> file_names, std::uint32_t min_version);

// Returns the paths of the files that the module `reader` read, and that nothing else accessed except for
// probes by `reader` and `prober`.
std::set<std::string> find_exclusive_reads(const std::vector<LogEntry>& entries, std::string_view reader,
                                           std::string_view prober = {});

// Returns true if `predicate` is true for the module_loaded entry and the image of a module outside the
// shared frameworks, or if the code of a module is unknown.
bool has_matching_module(const std::vector<LogEntry>& entries,
                         const std::function<bool(const LogEntry&, const assembly::Image&)>& predicate);

// Returns `name` in lower case and without bytes that are not ASCII. The result is equal for two names that a
// library treats as equal, whichever letters it folds.
std::string fold_name(std::string_view name);

// Returns true if a configuration provider may override GetChildKeys. It then sees the keys of the other
// providers, even while the binder only tests whether there are any.
bool has_custom_child_keys(const std::vector<LogEntry>& entries);

} // namespace td::analysis
