#include "td/trace_log/log_reader.hpp"

#include "td/assembly/cursor.hpp"
#include "td/base/error.hpp"
#include "td/trace_log/log_settings.hpp"

#include <fmt/core.h>

namespace td::trace_log {

std::vector<LogEntry> read_log_entries(std::string_view records) {
  std::vector<LogEntry> entries;
  for (assembly::Cursor cursor(records); !cursor.is_at_end();) {
    const std::uint32_t size = assembly::Cursor(cursor.get_remaining()).read_u32();
    if (size == 0) {
      cursor.read_bytes(4); // A process reserved this space and was killed before it could write.
      continue;
    }
    if (size < sizeof(Record) || size > cursor.get_remaining().size()) {
      throw Error(fmt::format("the trace log is damaged: a record has size {}, and {} bytes remain", size,
                              cursor.get_remaining().size()));
    }
    entries.push_back({cursor.read<Record>(), cursor.read_bytes(size - sizeof(Record))});
    cursor.read_bytes(-size % 4);
    if (LogEntry& entry = entries.back(); entry.origin == Origin::scanner) {
      entry.origin = Origin::user;
      entry.is_by_scanner = true;
    }
  }
  return entries;
}

std::string_view get_field(const LogEntry& entry, std::size_t index) {
  std::string_view text = entry.text;
  for (; index > 0; --index) {
    const std::size_t end = text.find(k_field_separator);
    text = end == std::string_view::npos ? std::string_view() : text.substr(end + 1);
  }
  return text.substr(0, text.find(k_field_separator));
}

std::map<std::uint32_t, std::string_view> get_module_names(const std::vector<LogEntry>& entries) {
  std::map<std::uint32_t, std::string_view> names;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::module_loaded) {
      names[entry.module] = get_file_name(entry.text);
    }
  }
  return names;
}

} // namespace td::trace_log
