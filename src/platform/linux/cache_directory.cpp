#include "td/platform/cache_directory.hpp"

#include "td/platform/process.hpp"

namespace td::platform {

std::optional<fs::path> find_cache_directory() {
  if (const fs::path cache = get_variable("XDG_CACHE_HOME").value_or(""); cache.is_absolute()) {
    return cache / "td";
  }
  const fs::path home = get_variable("HOME").value_or("");
  return home.is_absolute() ? std::optional(home / ".cache" / "td") : std::nullopt;
}

} // namespace td::platform
