#pragma once

#include "td/assembly/cursor.hpp"
#include "td/trace_log/log_format.hpp"

namespace td::testing {

// Returns `record` and `text` as the tracer encodes them.
inline std::string make_log_record(trace_log::Record record, const std::string& text = "") {
  record.size = static_cast<std::uint32_t>(sizeof record + text.size());
  std::string bytes;
  assembly::append_bytes(bytes, record);
  return bytes + text + std::string(-text.size() % 4, '\0');
}

} // namespace td::testing
