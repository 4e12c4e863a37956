#pragma once

#include <string_view>

namespace td {

// The destination of messages for the user. Each function may be called from any thread. `message` has no
// line terminator, and is escaped so that a CI system cannot take it for a logging command.
class Logger {
public:
  Logger() = default;
  Logger(const Logger&) = delete;
  Logger& operator=(const Logger&) = delete;
  virtual ~Logger() = default;

  virtual void print_warning(std::string_view message) = 0;
  // Prints `message` only at the verbose level.
  virtual void print_detail(std::string_view message) = 0;
  // Prints a status line that the next one replaces.
  virtual void print_progress(std::string_view message) = 0;
  // Writes `line`, a logging command for the CI system, without escaping it.
  virtual void forward_command(std::string_view line) = 0;
};

} // namespace td
