#pragma once

#include "td/commands/options.hpp"

namespace td::cli {

// These functions throw Error with the name of `file` and the cause if it is invalid.

// Reads `file`, a td.json as schemas/td.schema.json defines it, into `options`.
void read_config(const fs::path& file, commands::Options& options);
// Reads `file`, which contains the output of `td affected --format json`.
std::vector<selection::PlannedClass> read_plan(const fs::path& file);

} // namespace td::cli
