#pragma once

#include "td/base/files.hpp"
#include "td/base/logger.hpp"
#include "td/model/trace.hpp"

namespace td::commands {

// Creates the directory of `map_file`. The default directory gets a .gitignore that ignores all of it.
void create_map_directory(const fs::path& map_file);

// Returns the content of `map_file`, which is about to be written. A missing file gives an empty map, and so
// does a corrupt one, which is renamed. Throws Error if the map is from a newer version of td.
MapContents prepare_map(const fs::path& map_file, Logger& logger);

} // namespace td::commands
