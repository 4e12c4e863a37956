#include "td/selection/cost_model.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::selection;

namespace {

Trace make_timed_trace(const std::string& class_name, double duration, double warmup = 0, double setup = 0) {
  return {.class_name = class_name,
          .test_count = 2,
          .duration = Seconds(duration),
          .setup_time = Seconds(setup),
          .warmup_time = Seconds(warmup)};
}

CostModel make_cost_model(const std::vector<Trace>& traces) {
  Traces pointers;
  for (const Trace& trace : traces) {
    pointers.push_back(&trace);
  }
  return {pointers, {}};
}

} // namespace

TEST_CASE("the duration of a class is that of its class trace, whatever other traces it has") {
  std::vector<Trace> traces(4, make_timed_trace("A", 50));
  traces[0].method = "One";
  traces[1].is_from_budgeted_run = true;
  traces[2].configuration = {{"filter", "other"}};
  traces[3].duration = Seconds(10);
  CHECK(make_cost_model(traces).get_recorded_duration("A") == Seconds(10));
  CHECK(make_cost_model(traces).get_recorded_duration("B") == Seconds());
}

TEST_CASE("without a class trace, the warm-up of the methods counts once") {
  std::vector<Trace> traces(3, make_timed_trace("A", 5, 4));
  traces[0].method = traces[2].method = "One";
  traces[1].method = "Two";
  CHECK(make_cost_model(traces).get_recorded_duration("A") == Seconds(6));
}

TEST_CASE("a host pays for warm-up and shared fixtures once, and for a class's own fixture each time") {
  const CostModel costs =
      make_cost_model({make_timed_trace("A", 11, 10, 20), make_timed_trace("B", 11, 10, 20),
                       make_timed_trace("C", 11, 10, 20.5), make_timed_trace("D", 11, 10, 51)});
  const Cost cost = costs.estimate_class({.name = "A"});
  CHECK(cost.startup.count() == Approx(20.5));
  CHECK(cost.serial.count() == Approx(3));
  CHECK(costs.estimate_class({.name = "C"}).serial.count() == Approx(3));
  CHECK(costs.estimate_class({.name = "D"}).serial.count() == Approx(33));
  CHECK(costs.estimate_class({.name = "New"}).serial.count() == Approx(3));
  CHECK(costs.estimate_class({.name = "A", .methods = {"X", "Y", "Z"}, .selected_methods = {"X"}})
            .serial.count() == Approx(1));
  CHECK(costs.estimate_module().get_serial_time().count() == Approx(20.5 + 8 + 42));
}

TEST_CASE("wall time accounts for concurrent classes and projects") {
  std::vector<Trace> traces;
  for (const char* name : {"A", "B", "C", "D", "E", "F", "G", "H"}) {
    traces.push_back(make_timed_trace(name, 10));
    traces.back().concurrency = 4;
  }
  const CostModel costs = make_cost_model(traces);
  CHECK(costs.estimate_class({.name = "A"}).get_wall_time().count() == Approx(10.5));
  RunEstimate estimate;
  CHECK(estimate.get_wall_time() == Seconds());
  estimate.add_classes(0, costs.estimate_module());
  CHECK(estimate.get_wall_time().count() == Approx(22));
  estimate.add_classes(2, costs.estimate_module());
  CHECK(estimate.get_wall_time(1).count() == Approx(42.5));
  CHECK(estimate.get_wall_time(16).count() == Approx(22));
  CHECK(estimate.get_serial_time().count() == Approx(161));
}
