#include "trace_store.hpp"

#include "td/analysis/shared_state.hpp"
#include "td/coverage/source_index.hpp"
#include "td/coverage/uncovered_methods.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::recording {

TraceStore::TraceStore(const suite::TestSuite& suite, suite::CurrentBuild& build,
                       std::vector<selection::TraceValidator>& validators, bool is_budgeted)
    : m_suite(suite), m_build(build), m_validators(validators), m_is_budgeted(is_budgeted),
      m_writer(suite.map_file), m_head(suite.repository.get_head()) {
  try {
    const git::Manifest manifest = suite.read_manifest();
    m_manifest = git::pack_manifest(git::mark_changes(suite.initial_manifest.value_or(manifest), manifest));
  } catch (const Error& error) {
    m_git_error = error.what();
  }
  if (!m_git_error) {
    m_manifest_name = m_writer.store_manifest(m_manifest);
  }
  if (!suite.workspace.saved.empty() && !is_budgeted) {
    m_writer.set_metadata({{suite.get_evaluation_key(), suite.workspace.saved}});
  }
}

void TraceStore::confirm_traces(const Traces& traces) {
  if (m_is_budgeted) {
    return;
  }
  std::vector<Trace> confirmations;
  confirmations.reserve(traces.size());
  for (const Trace* trace : traces) {
    confirmations.push_back({.id = trace->id,
                             .confirmed = std::chrono::system_clock::now(),
                             .head = m_head,
                             .manifest = m_manifest_name});
  }
  m_writer.confirm_traces(confirmations);
}

void TraceStore::clear_manifest(const Trace& discovery) {
  if (!m_is_budgeted) {
    m_writer.confirm_traces({{.id = discovery.id, .confirmed = discovery.confirmed, .head = discovery.head}});
  }
}

std::int64_t TraceStore::add_discovery(std::size_t module, std::vector<TestClass> classes,
                                       const analysis::Observation& observation) {
  if (m_is_budgeted) {
    return 0;
  }
  return write_trace(
      module,
      {.outcome = observation.untraceable_reason.empty() ? TraceOutcome::passed : TraceOutcome::untraceable,
       .untraceable_reason = observation.untraceable_reason,
       .discovered_classes = std::move(classes)},
      observation.dependencies);
}

PersistentState::RunId TraceStore::register_run(const Unit& unit, const Trace& trace,
                                                const analysis::Observation& observation) {
  const std::string output_directory =
      std::string(k_in_repository) +
      m_suite.to_relative_path(m_build.get_output(unit.module).get_test_assembly().parent_path());
  m_runs.emplace_back(unit, trace);
  return m_state.add_run(observation, output_directory);
}

void TraceStore::add_run(const Unit& unit, Trace trace, const analysis::Observation& observation) {
  trace.method = unit.method;
  const PersistentState::RunId id = register_run(unit, trace, observation);
  write_trace(unit.module, std::move(trace), m_state.get_dependencies(id));
}

void TraceStore::add_discarded_run(const Unit& unit, const analysis::Observation& observation) {
  m_discarded_runs.insert(register_run(unit, {}, observation));
}

std::vector<std::pair<PersistentState::RunId, Unit>> TraceStore::find_setup_candidates() const {
  std::vector<std::pair<PersistentState::RunId, Unit>> candidates;
  for (const PersistentState::RunId id : m_state.find_setup_candidates()) {
    candidates.emplace_back(id, m_runs[id].first);
  }
  return candidates;
}

void TraceStore::add_repetition(PersistentState::RunId id, const analysis::Observation* repetition) {
  fingerprint::BuildOutput& output = m_build.get_output(m_runs[id].first.module);
  const auto find_callees = [&](const std::vector<Dependency>& methods) {
    return analysis::find_called_methods(output, methods);
  };
  std::ranges::copy(m_state.add_repetition(id, repetition, find_callees),
                    std::inserter(m_outdated_runs, m_outdated_runs.end()));
}

void TraceStore::store_inherited_dependencies() {
  // Only the last run of a unit is in the map.
  std::map<std::tuple<std::size_t, std::size_t, std::string>, PersistentState::RunId> last_runs;
  for (PersistentState::RunId id = 0; id < m_runs.size(); ++id) {
    const Unit& unit = m_runs[id].first;
    if (!m_discarded_runs.contains(id)) {
      last_runs[{unit.module, unit.class_index, unit.method}] = id;
    }
  }
  for (const auto& [unit, id] : last_runs) {
    if (m_outdated_runs.contains(id)) {
      write_trace(m_runs[id].first.module, m_runs[id].second, m_state.get_dependencies(id));
    }
  }
}

std::int64_t TraceStore::write_trace(std::size_t module, Trace trace,
                                     const std::vector<Dependency>& dependencies) {
  const suite::TestModule& test_module = m_suite.modules[module];
  trace.project = test_module.tests.name;
  trace.framework = test_module.tests.target.framework;
  trace.configuration = test_module.configuration;
  trace.manifest = m_manifest_name;
  trace.recorded = trace.confirmed = std::chrono::system_clock::now();
  trace.head = m_head;
  trace.is_from_budgeted_run = m_is_budgeted;
  std::int64_t& id = m_trace_ids[{module, trace.class_name, trace.method}];
  std::vector<std::int64_t> superseded{id};
  for (const Trace* previous :
       m_is_budgeted ? Traces() : m_validators[module].find_valid_traces(trace.class_name, trace.method)) {
    superseded.push_back(previous->id);
  }
  id = m_writer.add_trace(trace, dependencies, superseded);
  return id;
}

void TraceStore::store_method_index(Logger& logger) {
  try {

    m_writer.set_metadata(coverage::index_methods(m_suite, m_build));
  } catch (const Error& error) {
    logger.print_warning(
        fmt::format("changed code that no test covers will not be listed: {}", error.what()));
  }
}

void TraceStore::finish_recording(const std::set<std::size_t>& built_modules) {
  m_writer.set_metadata(coverage::index_source_files(m_suite, built_modules, m_build));
  // A concurrent recording may have evicted the manifest before a trace referred to it.
  if (!m_git_error) {
    m_writer.store_manifest(m_manifest);
  }
  if (!m_is_budgeted) {
    m_writer.evict_traces(std::chrono::system_clock::now());
  }
}

} // namespace td::recording
