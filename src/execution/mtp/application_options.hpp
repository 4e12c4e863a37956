#pragma once

#include "common/imports.hpp"
#include "td/base/files.hpp"
#include "td/test_config/platform_options.hpp"

namespace td::execution::mtp {

// Returns `options` as arguments. Filters that are too long for a command line are written to a response file
// in `directory`.
StringList make_command_line(const test_config::PlatformOptions& options, const fs::path& directory);

// Writes the settings of `configuration` to a file in `directory`, and makes --settings refer to that file.
void use_settings_copy(Configuration& configuration, const fs::path& directory);

} // namespace td::execution::mtp
