#pragma once

#include <chrono>
#include <string>

namespace td {

using Seconds = std::chrono::duration<double>;
using Timestamp = std::chrono::system_clock::time_point;

class Stopwatch {
public:
  Seconds get_elapsed() const { return std::chrono::steady_clock::now() - m_start; }

private:
  std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

// Returns `duration` in human-readable form, such as "12 ms", "3.4 s", "2 min 5 s", "1 h 20 min".
std::string format_duration(Seconds duration);

} // namespace td
