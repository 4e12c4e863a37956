#include "td/execution/pause.hpp"
#include "td/model/test_result.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::execution;
using std::chrono::seconds;

TEST_CASE("the time for which a host was suspended is subtracted from test durations") {
  const auto make_timestamp = [](int second) { return Timestamp(seconds(second)); };
  std::vector<TestResult> tests{{.started = make_timestamp(9), .duration = seconds(8)},
                                {.started = make_timestamp(12), .duration = seconds(4)},
                                {.started = make_timestamp(15), .duration = seconds(7)},
                                {.started = make_timestamp(14), .duration = seconds(0)}};
  subtract_pause({make_timestamp(10), make_timestamp(15)}, tests);
  CHECK(tests[0].duration == seconds(3));
  CHECK(tests[1].duration == seconds(1));
  CHECK(tests[2].duration == seconds(7));
  CHECK(tests[3].duration == seconds(0));
}
