#include "td/execution/pause.hpp"

#include "td/base/time.hpp"

#include <algorithm>

namespace td::execution {

void subtract_pause(const Pause& pause, std::vector<TestResult>& tests) {
  for (TestResult& test : tests) {
    if (test.started < pause.end) {
      const Seconds overlap = pause.end - std::max(pause.start, test.started);
      test.duration -= std::clamp(overlap, Seconds(), std::max(test.duration, Seconds()));
      test.started = pause.end;
    }
  }
}

} // namespace td::execution
