#pragma once

#include "td/platform/process.hpp"

namespace td::platform {

struct SeparateOutput {
  ProcessExit exit;
  std::string standard_output;
  std::string standard_error;
};

// Is like run_process, but does not interleave the two streams, so that standard output can be parsed.
SeparateOutput run_with_separate_output(Command command);

} // namespace td::platform
