#pragma once

#include "td/model/test_result.hpp"

#include <vector>

namespace td::execution {

// An interval during which td suspended a test host.
struct Pause {
  Timestamp start;
  Timestamp end;
};

// Subtracts `pause` from the durations of the `tests` that it overlaps. A framework can start a test's timer
// before the first user code runs, which is where the host is suspended.
void subtract_pause(const Pause& pause, std::vector<TestResult>& tests);

} // namespace td::execution
