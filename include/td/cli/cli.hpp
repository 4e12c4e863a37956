#pragma once

#include <string>
#include <vector>

namespace td::cli {

enum class ExitCode : int {
  success = 0,
  td_failed = 1,
  bad_command_line = 2,
  tests_failed = 3,
  coverage_gate_failed = 4,
  interrupted = 130
};

// Parses and runs a command. `arguments` excludes the program name.
ExitCode run_command_line(std::vector<std::string> arguments);

} // namespace td::cli
