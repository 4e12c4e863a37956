#pragma once

#include "td/model/selection_reason.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"

namespace td {

enum class ClassAction : std::uint8_t {
  skip,
  run,
  run_in_other_shard,
  defer, // The class is selected, but belongs to another part of a budgeted or batched run.
};
enum class ModuleAction : std::uint8_t { skip, run_classes, run_unfiltered };

// The decision for one test class. The traces are owned by the MapContents that it was made from.
struct ClassSelection {
  TestClass test_class; // Has `selected_methods` if only some of its methods run.
  ClassAction action = ClassAction::skip;
  SelectionReason reason;
  Seconds recorded_duration{};
  bool is_split = false; // Its methods have individual traces.
  // The trace that the decision is based on, or null.
  const Trace* trace = nullptr;
  // The stale dependencies of `trace`, the most specific first.
  std::vector<DependencyId> stale_dependencies;
  // The valid traces of the class and of its methods that make a run unnecessary.
  Traces valid_traces;
  // The stale traces of the class or of its methods that a canary may still confirm.
  Traces conditional_traces;
  // It may leave changed state that another class reads, or read such state. Those classes may fail only in
  // one process.
  bool needs_shared_process = false;
};

// The decision for one test module: a test project for one target framework.
struct ModuleSelection {
  ModuleAction action = ModuleAction::skip;
  SelectionReason reason;
  // Empty if the classes are unknown. Unless `is_validated` is set, they are those of the last recording.
  std::vector<ClassSelection> classes;
  // The classes are those of the current build, and their traces were validated against it.
  bool is_validated = false;

  // Returns the classes of the current build, or none if they are unknown.
  std::vector<TestClass> get_discovered_classes() const;
  // Returns the classes that this shard runs.
  std::vector<TestClass> get_selected_classes() const;
  // Returns true if at least one method of the class `class_name` runs.
  bool includes_class(const std::string& class_name) const;
  bool includes_test(const TestResult& test) const;
};

// One selection for each test module, in the order of the test suite's modules.
using TestPlan = std::vector<ModuleSelection>;

} // namespace td
