#pragma once

#include "persistent_state.hpp"
#include "schedule.hpp"
#include "td/map/map.hpp"
#include "td/selection/selector.hpp"
#include "td/suite/current_build.hpp"

namespace td::recording {

// Writes the traces of one recording to the map, each in its own transaction. Not thread-safe.
class TraceStore {
public:
  // `validators` is parallel to the modules of `suite`. A new trace replaces those that are valid by it.
  TraceStore(const suite::TestSuite& suite, suite::CurrentBuild& build,
             std::vector<selection::TraceValidator>& validators, bool is_budgeted);

  // Returns why the traces have no manifest, so that no module can be pruned with them, or std::nullopt.
  const std::optional<std::string>& get_git_error() const { return m_git_error; }

  // Marks `traces` as valid for the current working tree.
  void confirm_traces(const Traces& traces);
  // Makes the working tree of `discovery` unknown, so that it cannot prune its module.
  void clear_manifest(const Trace& discovery);
  // Returns the id of the new trace, or 0 in a budgeted run.
  std::int64_t add_discovery(std::size_t module, std::vector<TestClass> classes,
                             const analysis::Observation& observation);
  // Stores a run of `unit`. `trace` needs the fields that describe its result. The others are filled in.
  void add_run(const Unit& unit, Trace trace, const analysis::Observation& observation);

  // Registers a run of `unit` whose trace is not stored. Later runs still inherit from it.
  void add_discarded_run(const Unit& unit, const analysis::Observation& observation);

  // Returns the units that must run again to show which of their code set up a database or a server.
  std::vector<std::pair<PersistentState::RunId, Unit>> find_setup_candidates() const;
  // `repetition` is null if the unit did not pass again.
  void add_repetition(PersistentState::RunId id, const analysis::Observation* repetition);
  // Stores the traces again whose inherited dependencies the repetitions changed.
  void store_inherited_dependencies();

  // Stores the index of all methods. All modules must be built.
  void store_method_index(Logger& logger);
  // Stores the index of the source files of `built_modules`, and evicts old traces.
  void finish_recording(const std::set<std::size_t>& built_modules);

private:
  PersistentState::RunId register_run(const Unit& unit, const Trace& trace,
                                      const analysis::Observation& observation);
  std::int64_t write_trace(std::size_t module, Trace trace, const std::vector<Dependency>& dependencies);

  const suite::TestSuite& m_suite;
  suite::CurrentBuild& m_build;
  std::vector<selection::TraceValidator>& m_validators;
  bool m_is_budgeted; // See Options::is_budgeted.
  map::Writer m_writer;
  std::string m_head;
  std::string m_manifest;      // Packed.
  std::string m_manifest_name; // Empty after a git error.
  std::optional<std::string> m_git_error;
  // The ids of the traces that this recording has stored, by module, class and method.
  std::map<std::tuple<std::size_t, std::string, std::string>, std::int64_t> m_trace_ids;
  PersistentState m_state;
  std::vector<std::pair<Unit, Trace>> m_runs; // By PersistentState::RunId.
  std::set<PersistentState::RunId> m_outdated_runs;
  std::set<PersistentState::RunId> m_discarded_runs;
};

} // namespace td::recording
