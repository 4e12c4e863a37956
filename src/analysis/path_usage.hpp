#pragma once

#include "imports.hpp"

namespace td::analysis {

// Summarizes the file events of one path.
struct PathUsage {
  bool existed = false;     // True if it existed at the first access.
  bool is_observed = false; // True if it was accessed before the process wrote it.
  bool is_replaced = false;
  bool is_only_opened_to_write = false; // True if that applies to every access so far.
  bool is_read = false;
  bool is_only_loaded = false; // True if a library rule shows that its content was loaded but not used.
  bool is_listed = false;
  bool is_tree_listed = false;
  bool is_modified = false;
  bool is_created = false;
  std::size_t listing_count = 0;
  // The search expression of each of those listings that had one. Each must be counted, so repeats remain.
  std::vector<std::string> search_expressions;
};

using PathUsages = std::map<std::string, PathUsage>;

// Returns true if `path` is the native launcher that the SDK puts beside an assembly. Its content depends on
// the SDK's patch level.
bool is_app_host(const fs::path& path);

// Returns true if the build rewrites `path` at each commit. The loader and the runner always examine such
// files.
bool is_build_product(const fs::path& path);

// Summarizes the file events in `entries` that may be inputs or outputs of a test. Throws Error if the listed
// directory trees are too large.
PathUsages collect_path_usages(const std::vector<LogEntry>& entries, const BuildOutput& build);

} // namespace td::analysis
