#pragma once

#include "td/model/trace.hpp"

// Estimates how long classes take in an ordinary run. A trace measures its class in a new process, so the sum
// of recorded durations counts the host's startup, shared fixtures and JIT compilation once for each class.
namespace td::selection {

// The estimated time of a set of classes in one test host.
struct Cost {
  Seconds startup{};  // Starting the host, and the fixtures that all classes of the module use.
  Seconds warmup{};   // Loading and compiling code that later classes reuse.
  Seconds serial{};   // The tests and their own fixtures, one class at a time.
  Seconds parallel{}; // The same, divided by the number of classes that run at once.
  Seconds longest{};  // The largest `serial` of one class.

  // Adds the classes of `other` to the same host.
  void add_classes(const Cost& other);
  Seconds get_serial_time() const { return startup + warmup + serial; }
  Seconds get_wall_time() const { return startup + warmup + std::max(parallel, longest); }
};

// The costs of the classes of one test module. Traces from budgeted runs are ignored, so that storing them
// changes no cost.
class CostModel {
public:
  CostModel() = default;
  // For each class, uses the most recent of `traces` under `configuration`, or else under another one.
  CostModel(const Traces& traces, const TestConfiguration& configuration);

  // Returns the duration of the tests of `class_name` in one process, or zero if it has no trace.
  Seconds get_recorded_duration(const std::string& class_name) const;
  // Returns the cost of the selected methods of `test_class`. A class without a trace has the median cost.
  Cost estimate_class(const TestClass& test_class) const;
  // Returns the cost of all recorded classes.
  Cost estimate_module() const;

private:
  struct Timing {
    Seconds duration{};
    Seconds warmup{};
    Seconds setup{};
    std::size_t test_count = 0;
    std::size_t concurrency = 1;
  };

  Cost estimate_timing(const Timing& timing, double method_ratio) const;

  std::map<std::string, Timing> m_timings;
  Timing m_median;
  Seconds m_shared_setup{};
};

// The estimated time of one `dotnet test` command.
class RunEstimate {
public:
  // Adds classes with `cost` to the host of the module at index `module`.
  void add_classes(std::size_t module, const Cost& cost);

  // Returns the increase of get_serial_time that add_classes would cause.
  Seconds get_added_time(std::size_t module, const Cost& cost) const;
  // Returns the time of all hosts with one class at a time.
  Seconds get_serial_time() const;
  // Returns the time of the command if up to `processor_count` hosts run at once. It is zero without classes.
  Seconds get_wall_time(std::size_t processor_count = 1) const;

private:
  std::vector<Cost> m_costs; // By module.
};

} // namespace td::selection
