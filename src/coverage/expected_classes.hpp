#pragma once

#include "td/coverage/measurement.hpp"
#include "trace_reader.hpp"

namespace td::coverage {

// Tracks the classes of one test module whose coverage has not been added yet.
class ExpectedClasses {
public:
  ExpectedClasses(const suite::TestSuite& suite, const MapContents& map, suite::CurrentBuild& build,
                  std::size_t module, MeasuredAssemblies& assemblies);

  // See Measurement::add_plan.
  std::vector<UnmeasuredClass> add_selection(const ModuleSelection& selection, const selection::Shard& shard);
  // Removes the classes that `job` runs with a profiler.
  void add_profiled_job(const execution::Job& job);
  // See Measurement::add_new_traces.
  void add_new_traces(const MapContents& map, Timestamp started);
  // Adds the valid traces of the remaining classes that were selected for another reason than a change, and
  // reports the others as unmeasured. `cause` explains why no profiler was attached, if there is a reason.
  void finish_module(const std::string& cause);

  bool is_empty() const { return !m_expects_module && m_classes.empty(); }

  // Returns descriptions of the profiled classes that may have run the method `key`. They shared a process,
  // so only their earlier traces tell them apart.
  std::set<std::string> describe_profiled_classes(Hash key) const;

private:
  struct ExpectedClass {
    TestClass test_class; // Has `selected_methods` if only those are expected.
    Traces substitutes;   // Valid traces that serve if it does not run.
    bool is_untraceable = false;
  };

  // Returns the valid traces of the skipped `test_class`.
  Traces find_valid_traces(const ModuleSelection& selection, const ClassSelection& test_class);
  // Adds `traces`. Returns false if they have outdated coverage that no expected class will measure again.
  bool add_traces(const Traces& traces, bool may_be_confirmed, bool can_run);

  const suite::TestModule& m_tests;
  const MapContents& m_map;
  suite::CurrentBuild& m_build;
  std::size_t m_module;
  MeasuredAssemblies& m_assemblies;
  TraceReader m_reader;
  std::optional<selection::TraceValidator> m_validator;

  bool m_expects_module = false; // Its classes are unknown, so all its tests must run.
  std::map<std::string, ExpectedClass> m_classes;
  OutdatedMethods m_remeasured_methods;
  std::set<std::string> m_profiled_classes;
  bool m_is_entirely_profiled = false;
};

} // namespace td::coverage
