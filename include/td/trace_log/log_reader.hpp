#pragma once

#include "td/trace_log/log_format.hpp"

#include <map>
#include <string_view>
#include <vector>

namespace td::trace_log {

struct LogEntry : Record {
  std::string_view text;
  bool is_by_scanner = false; // If true, `origin` is Origin::user.
};

// Parses `records`, which the texts of the entries point into. Throws Error if a record is malformed.
std::vector<LogEntry> read_log_entries(std::string_view records);

// Returns the part of `entry.text` at `index`, or an empty string if it has fewer parts.
std::string_view get_field(const LogEntry& entry, std::size_t index);

// Returns the file name of each module that `entries` show to be loaded, by its module number.
std::map<std::uint32_t, std::string_view> get_module_names(const std::vector<LogEntry>& entries);

} // namespace td::trace_log
