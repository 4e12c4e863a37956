#include "td/base/time.hpp"

#include <fmt/core.h>

#include <cmath>

namespace td {

std::string format_duration(Seconds duration) {
  const double seconds = duration.count();
  if (seconds < 0.9995) {
    return fmt::format("{:.0f} ms", seconds * 1000);
  }
  if (seconds < 59.95) {
    return fmt::format("{:.1f} s", seconds);
  }
  const long total_seconds = std::lround(seconds);
  if (total_seconds < 3600) {
    return fmt::format("{} min {} s", total_seconds / 60, total_seconds % 60);
  }
  return fmt::format("{} h {} min", total_seconds / 3600, total_seconds % 3600 / 60);
}

} // namespace td
