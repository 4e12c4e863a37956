#pragma once

#include "td/base/files.hpp"
#include "td/test_config/arguments.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/configuration.hpp"

#include <string>

namespace td::test_config {

// Returns one phrase for each part of `configuration` that td preserves, such as "your filter
// Category!=Slow". Paths are relative to the repository at `root`, and secrets are masked.
StringList summarize_configuration(const Configuration& configuration, const TestArguments& arguments,
                                   const fs::path& root);

// Returns `path` relative to `root` if it is inside `root`, else unchanged.
std::string format_path(const fs::path& root, const fs::path& path);

} // namespace td::test_config
