#pragma once

#include "td/base/time.hpp"

#include <optional>

namespace td::recording {

struct Options {
  std::size_t parallelism = 1; // The number of test hosts that may run the user's code at once.
  std::optional<Seconds> time_limit;
  Seconds class_timeout = std::chrono::minutes(15);
  // The time that the classes of one module may spend on host startup before they are batched.
  std::optional<Seconds> startup_budget;
  // A class whose tests take longer is also recorded method by method.
  Seconds split_above = std::chrono::seconds(10);
  // The run is one part of a budgeted `td test`, so its traces get Trace::is_from_budgeted_run.
  bool is_budgeted = false;
};

} // namespace td::recording
