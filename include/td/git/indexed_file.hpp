#pragma once

#include "td/base/files.hpp"

#include <optional>
#include <string>

namespace td::git {

// Returns the content of `file` in the git index of the repository at `root`, or of one of its submodules.
// Returns std::nullopt if git does not track `file` there, or if the repository cannot be read.
std::optional<std::string> read_indexed_file(const fs::path& root, const fs::path& file);

} // namespace td::git
