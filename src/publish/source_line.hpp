#pragma once

#include "td/base/files.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace td::publish {

struct SourceLine {
  std::string file; // Relative to the repository root.
  int line = 0;
};

// Returns the innermost frame of the .NET `stack_trace` whose file exists under `root`, or nullopt.
std::optional<SourceLine> find_source_line(std::string_view stack_trace, const fs::path& root);

} // namespace td::publish
