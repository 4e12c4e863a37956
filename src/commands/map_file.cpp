#include "map_file.hpp"

#include "td/map/map.hpp"

#include <fmt/core.h>

namespace td::commands {

void create_map_directory(const fs::path& map_file) {
  const fs::path directory = map_file.parent_path();
  fs::create_directories(directory);
  if (directory.filename() == ".td" && !fs::exists(directory / ".gitignore")) {
    write_file(directory / ".gitignore", "*\n");
  }
}

MapContents prepare_map(const fs::path& map_file, Logger& logger) {
  create_map_directory(map_file);
  if (!fs::exists(map_file) || fs::is_empty(map_file)) {
    return {};
  }
  try {
    return map::load_map(map_file);
  } catch (const map::CorruptMapError& error) {
    const fs::path backup = map_file.string() + ".damaged";
    fs::rename(map_file, backup);
    logger.print_warning(
        fmt::format("{}. It is now {}, and a new one is recorded.", error.what(), backup.string()));
    return {};
  }
}

} // namespace td::commands
