#pragma once

#include "td/base/files.hpp"
#include "td/trace_log/claim_table.hpp"

namespace td::trace_log {

// Creates and maps an empty ClaimTable for the hosts whose logs are in `log_directory`.
class ClaimsFile {
public:
  // Throws Error on failure.
  explicit ClaimsFile(const fs::path& log_directory);
  ClaimsFile(const ClaimsFile&) = delete;
  ClaimsFile& operator=(const ClaimsFile&) = delete;
  ~ClaimsFile();

  ClaimTable& get_table() const { return *m_table; }

private:
  ClaimTable* m_table;
};

} // namespace td::trace_log
