#pragma once

// Reads and writes TRX, Visual Studio's test results format.

#include "td/report/model.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace td::report {

struct TrxOrigin {
  std::string machine;
  std::string user;
  std::string directory;  // The name of the attachment directory, next to the TRX file.
  std::uint64_t seed = 0; // Makes the IDs of the run and its executions unique.
};

// A file that the caller must copy, because TRX readers expect attachments at fixed paths.
struct TrxAttachment {
  fs::path source;
  fs::path destination; // Relative to the directory of the TRX file.
};

struct Trx {
  std::string text;
  std::vector<TrxAttachment> attachments;
};

Trx render_trx(const Run& run, const TrxOrigin& origin);

// Adds the results in `bytes`, the content of a TRX file in `directory`, to `merged_run`. Throws Error if
// `bytes` is not TRX.
void read_trx(std::string bytes, const fs::path& directory, Run& merged_run);

} // namespace td::report
