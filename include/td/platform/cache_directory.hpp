#pragma once

#include "td/base/files.hpp"

namespace td::platform {

// Returns td's directory in the user's cache, which may not exist yet. Returns nullopt if the user has no
// home directory.
std::optional<fs::path> find_cache_directory();

} // namespace td::platform
