#include "td/coverage/measurement.hpp"

#include "expected_classes.hpp"
#include "td/analysis/log_settings.hpp"
#include "td/base/error.hpp"
#include "td/test_config/configuration.hpp"
#include "td/trace_log/coverage_profiler.hpp"
#include "td/trace_log/log_file.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::coverage {

using trace_log::Event;
using trace_log::LogEntry;

struct Measurement::State {
  const suite::TestSuite& suite;
  suite::CurrentBuild& build;
  MeasuredAssemblies assemblies;
  std::deque<ExpectedClasses> expected_classes; // By module.
  // Why no profiler was attached to a module.
  std::map<std::size_t, std::string> attachment_errors;
  std::set<std::size_t> profiled_modules;
  // All test hosts share one log, because under the bridge they get their variables from one process.
  std::optional<TemporaryDirectory> log_directory;
  std::optional<trace_log::TraceLog> log;

  platform::Environment get_profiler_variables() {
    if (!log) {
      log.emplace(log_directory.emplace().get_path() / "coverage",
                  analysis::make_log_settings(build.get_cache().get_checkout(), {}),
                  trace_log::TraceLog::Options{.use_probes = true});
    }
    platform::Environment variables = log->get_environment();
    std::erase_if(variables, [](const auto& variable) {
      return !variable.first.starts_with("CORECLR_") && variable.first != trace_log::k_log_variable;
    });
    variables["CORECLR_PROFILER"] = trace_log::k_coverage_profiler_id;
    return variables;
  }

  void add_unmeasured_module(std::size_t module, std::string_view cause) {
    const execution::Module& tests = suite.modules[module].tests;
    assemblies.add_unmeasured_tests(
        module, fmt::format("{} ({}) was not measured, since {}", tests.name, tests.target.framework, cause));
  }

  // Returns the profiled module that has `file` in its output directory, or else any module that may use it,
  // and its Dependency::path there.
  std::optional<std::pair<std::size_t, std::string>> find_owning_module(const fs::path& file) {
    std::optional<std::pair<std::size_t, std::string>> owner;
    for (const std::size_t module : profiled_modules) {
      const std::optional<std::string> path = build.get_output(module).encode_path(file);
      if (path && (!owner || path->starts_with(k_in_output))) {
        owner.emplace(module, *path);
      }
    }
    return owner;
  }

  void read_log();
  void add_flags(std::size_t module, AssemblyCoverage& coverage, const analysis::AssemblyFlags& flags);
};

void Measurement::State::read_log() {
  const std::string records = log->copy_records();
  const std::vector<LogEntry> entries = trace_log::read_log_entries(records);
  struct LoadedModules {
    std::map<std::uint32_t, fingerprint::AssemblyFingerprint*> by_number;
    std::map<fingerprint::AssemblyFingerprint*, AssemblyCoverage*> coverage;
    std::vector<LogEntry> entries;
  };
  std::map<std::size_t, LoadedModules> loaded;    // By test module.
  std::map<std::uint32_t, LoadedModules*> owners; // By module number.
  std::set<std::size_t> unattached_modules = profiled_modules;
  for (const LogEntry& entry : entries) {
    if (entry.event != Event::module_loaded) {
      if (const auto owner = owners.find(entry.module); owner != owners.end()) {
        owner->second->entries.push_back(entry);
      }
      continue;
    }
    const fs::path file = entry.text;
    const auto owner = build.get_cache().get_checkout().assemblies.contains(file.filename().string())
                           ? find_owning_module(file)
                           : std::nullopt;
    if (!owner) {
      continue;
    }
    std::erase_if(unattached_modules, [&](std::size_t module) {
      std::error_code ignored;
      return fs::equivalent(suite.modules[module].tests.target.assembly, file, ignored);
    });
    if (AssemblyCoverage* coverage = assemblies.find_assembly(owner->first, owner->second)) {
      LoadedModules& modules = *(owners[entry.module] = &loaded[owner->first]);
      modules.by_number[entry.module] = &coverage->get_fingerprint();
      modules.coverage[&coverage->get_fingerprint()] = coverage;
    }
  }
  for (const auto& [module, modules] : loaded) {
    for (const auto& [owner, flags] : analysis::read_hit_flags(modules.entries, modules.by_number)) {
      add_flags(module, *modules.coverage.at(owner), flags);
    }
  }
  for (const std::size_t module : unattached_modules) {
    add_unmeasured_module(module, "its test host did not load td's profiler");
  }
}

void Measurement::State::add_flags(std::size_t module, AssemblyCoverage& coverage,
                                   const analysis::AssemblyFlags& flags) {
  if (flags.is_rewritten) {
    return add_unmeasured_module(module, "another tool rewrote its assemblies while the tests ran");
  }
  for (const auto& [method, method_flags] : flags.methods) {
    const Hash key = coverage.get_fingerprint().get_token_hasher().get_method_key(method);
    coverage.add_flags(method, method_flags,
                       coverage.is_changed(method) ? expected_classes[module].describe_profiled_classes(key)
                                                   : std::set<std::string>());
  }
}

Measurement::Measurement(const suite::TestSuite& suite, const MapContents& map, suite::CurrentBuild& build,
                         const git::ChangedLines& changed_lines,
                         const std::vector<std::string>& excluded_paths)
    : m_state(new State{suite, build, MeasuredAssemblies(suite, build, changed_lines, excluded_paths)}) {
  for (std::size_t module = 0; module < suite.modules.size(); ++module) {
    m_state->expected_classes.emplace_back(suite, map, build, module, m_state->assemblies);
  }
}

Measurement::~Measurement() = default;

std::vector<UnmeasuredClass> Measurement::add_plan(const TestPlan& plan, const selection::Shard& shard) {
  std::vector<UnmeasuredClass> additions;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    std::ranges::copy(m_state->expected_classes[module].add_selection(plan[module], shard),
                      std::back_inserter(additions));
  }
  return additions;
}

void Measurement::attach_profiler(std::size_t module, execution::Job& job) {
  if (job.classes && job.classes->empty()) {
    return;
  }
  try {
    // The runtime loads one profiler, and the tests may need the user's.
    if (test_config::get_effective_variable(test_config::get_host_variables(*job.module->configuration),
                                            "CORECLR_ENABLE_PROFILING") == "1") {
      throw Error("CORECLR_ENABLE_PROFILING attaches another profiler");
    }
    job.profiler_variables = m_state->get_profiler_variables();
    m_state->profiled_modules.insert(module);
    m_state->expected_classes[module].add_profiled_job(job);
  } catch (const Error& error) {
    m_state->attachment_errors[module] = error.what();
  }
}

void Measurement::add_host_failure(std::size_t module) {
  if (m_state->profiled_modules.contains(module)) {
    m_state->add_unmeasured_module(module, "its test run did not complete");
  }
}

void Measurement::add_new_traces(const MapContents& map, Timestamp started) {
  for (ExpectedClasses& classes : m_state->expected_classes) {
    // The map stores whole milliseconds.
    classes.add_new_traces(map, std::chrono::floor<std::chrono::milliseconds>(started));
  }
}

bool Measurement::has_expected_classes() const {
  return !std::ranges::all_of(m_state->expected_classes, &ExpectedClasses::is_empty);
}

SuiteCoverage Measurement::compute_coverage() {
  State& state = *m_state;
  try {
    if (state.log) {
      state.read_log();
    }
  } catch (const Error& error) {
    for (const std::size_t module : state.profiled_modules) {
      state.add_unmeasured_module(module, error.what());
    }
  }
  for (std::size_t module = 0; module < state.expected_classes.size(); ++module) {
    state.expected_classes[module].finish_module(state.attachment_errors[module]);
  }
  return state.assemblies.compute_coverage();
}

} // namespace td::coverage
