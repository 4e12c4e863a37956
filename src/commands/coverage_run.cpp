#include "coverage_run.hpp"

#include "run_model.hpp"
#include "td/base/error.hpp"
#include "td/coverage/diff_coverage.hpp"
#include "td/map/map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace td::commands {

namespace {

// Returns the changed lines of the source code. If they are unknown, returns none and sets `error`.
git::ChangedLines find_changed_code(const Options& options, std::string& error) {
  try {
    const git::Repository repository(options.directory);
    const std::string base = options.base.empty() ? repository.find_default_base() : options.base;
    return base.empty() ? throw Error("no base was found; name one with --base")
                        : git::find_changed_lines(repository, base, coverage::is_source_code);
  } catch (const Error& cause) {
    error = cause.what();
    return {};
  }
}

void set_report(const Options& options, SuiteCoverage suite, const git::ChangedLines& changed_lines,
                std::string diff_error, report::Run& run) {
  if (options.shard.is_split()) {
    suite.shard_indexes = {options.shard.get_index()};
    suite.shard_count = options.shard.get_count();
  }
  std::vector<DiffFile> diff = coverage::compute_diff_coverage(suite, changed_lines, run.root);
  run.coverage = std::make_shared<const CoverageReport>(
      CoverageReport{.suite = std::move(suite),
                     .diff = std::move(diff),
                     .diff_error = std::move(diff_error),
                     .min_diff_coverage = options.reports.min_diff_coverage,
                     .is_shard = options.shard.is_split(),
                     .has_test_results = !run.modules.empty()});
}

void select_class(const suite::TestModule& module, std::size_t class_index, ModuleSelection& selection) {
  ClassSelection& selected = selection.classes[class_index];
  selected.test_class.selected_methods.clear();
  if (selected.action != ClassAction::skip) {
    return;
  }
  selected.action = ClassAction::run;
  selected.reason = reason::NoTrace();
  if (selection.action == ModuleAction::skip) {
    selection.action = ModuleAction::run_classes;
    selection.reason = reason::ClassesSelected();
    selection.is_validated = true; // No change can have added a class to a pruned module.
  }
  const auto latest = std::ranges::find(module.traces, selected.test_class.name, &Trace::class_name);
  const Trace* trace = selected.trace != nullptr || latest == module.traces.end() ? selected.trace : *latest;
  if (trace != nullptr && trace->is_order_dependent) {
    selection.action = ModuleAction::run_unfiltered;
    selection.reason = reason::OrderDependent{selected.test_class.name};
    for (ClassSelection& other : selection.classes) {
      other.reason =
          std::exchange(other.action, ClassAction::run) == ClassAction::run ? other.reason : selection.reason;
      other.test_class.selected_methods.clear();
    }
  }
}

} // namespace

CoverageRun::CoverageRun(Session& session) : m_session(session) {
  if (session.options.reports.needs_coverage()) {
    session.coverage = this;
    m_changed_lines = find_changed_code(session.options, m_diff_error);
  }
}

CoverageRun::~CoverageRun() {
  m_session.coverage = nullptr;
}

void CoverageRun::forget_untraceable_classes() {
  for (suite::TestModule& module : m_session.suite.modules) {
    std::erase_if(module.traces, [&](const Trace* trace) {
      return m_session.coverage != nullptr && !trace->is_discovery() &&
             trace->outcome == TraceOutcome::untraceable;
    });
  }
}

void CoverageRun::add_plan(const TestPlan& plan, std::unique_ptr<suite::CurrentBuild> build) {
  if (m_session.coverage == nullptr) {
    return;
  }
  const Options& options = m_session.options;
  m_build = build ? std::move(build)
                  : std::make_unique<suite::CurrentBuild>(m_session.suite, m_session.map, options.rules);
  const Stopwatch stopwatch;
  m_measurement = std::make_unique<coverage::Measurement>(
      m_session.suite, m_session.map, *m_build, m_changed_lines, options.reports.coverage_exclusions);
  m_unmeasured_classes = m_measurement->add_plan(plan, options.shard);
  m_session.terminal.print_detail(
      fmt::format("Read the coverage in the traces in {}.", format_duration(stopwatch.get_elapsed())));
}

bool CoverageRun::extend_plan(TestPlan& plan, report::Run& run, std::unique_ptr<suite::CurrentBuild> build) {
  add_plan(plan, std::move(build));
  if (m_session.coverage != nullptr && m_diff_error.empty()) {
    run.uncovered.clear(); // The uncovered lines replace this estimate.
  }
  // A shadow run executes all tests anyway.
  if (m_unmeasured_classes.empty() || m_session.options.shadow) {
    return false;
  }
  for (const coverage::UnmeasuredClass& unmeasured : m_unmeasured_classes) {
    select_class(m_session.suite.modules[unmeasured.module], unmeasured.class_index, plan[unmeasured.module]);
  }
  const std::vector<report::Module> earlier_modules = run.modules;
  describe_plan(plan, *m_build, run);
  for (const coverage::UnmeasuredClass& unmeasured : m_unmeasured_classes) {
    report::Module& module = run.modules[unmeasured.module];
    const report::Module& earlier = earlier_modules[unmeasured.module];
    module.classes[unmeasured.class_index].reason =
        unmeasured.is_outdated ? "the coverage report needs it, since code that it ran changed"
                               : "the coverage report needs it, since no valid trace has its coverage";
    if (module.action == ModuleAction::run_classes) {
      module.reason =
          earlier.action == ModuleAction::skip ? "the coverage report needs them" : earlier.reason;
    }
  }
  return true;
}

void CoverageRun::attach_profiler(Jobs& jobs) {
  for (std::size_t index = 0; m_measurement && index < jobs.jobs.size(); ++index) {
    m_measurement->attach_profiler(jobs.module_indices[index], jobs.jobs[index]);
  }
}

void CoverageRun::finish_report(report::Run& run) {
  if (!m_measurement) {
    return;
  }
  const Stopwatch stopwatch;
  bool has_results = false;
  for (std::size_t module = 0; module < run.modules.size(); ++module) {
    const std::optional<ModuleResult>& result = run.modules[module].result;
    has_results = has_results || result.has_value();
    if (result && !result->host_failure.empty()) {
      m_measurement->add_host_failure(module);
    }
  }
  MapContents current_map;
  if (has_results && m_measurement->has_expected_classes()) {
    try {
      current_map = map::load_map(m_session.suite.map_file);
    } catch (const Error& error) {
      m_session.terminal.print_detail(fmt::format("No new trace has coverage, since {}.", error.what()));
    }
    m_measurement->add_new_traces(current_map, m_session.started);
  }
  set_report(m_session.options, m_measurement->compute_coverage(), m_changed_lines, m_diff_error, run);
  m_measurement.reset();
  m_build.reset();
  m_session.terminal.print_detail(
      fmt::format("Computed the covered lines in {}.", format_duration(stopwatch.get_elapsed())));
}

void add_unknown_coverage(const Session& session, report::Run& run) {
  if (!session.options.reports.needs_coverage()) {
    return;
  }
  std::string diff_error;
  const git::ChangedLines changed_lines = find_changed_code(session.options, diff_error);
  SuiteCoverage suite{
      .unknown_projects = {{run.modules.front().project, "your dotnet test command ran unchanged"}}};
  for (const auto& [path, lines] : changed_lines) {
    suite.unknown_files.insert(path);
  }
  set_report(session.options, std::move(suite), changed_lines, diff_error, run);
}

void add_merged_coverage(const Options& options, SuiteCoverage suite, report::Run& run) {
  if (!suite.has_all_shards()) {
    throw Error(fmt::format("the coverage files are from only {} of {} shards", suite.shard_indexes.size(),
                            suite.shard_count));
  }
  std::string diff_error;
  const git::ChangedLines changed_lines = find_changed_code(options, diff_error);
  set_report(options, std::move(suite), changed_lines, diff_error, run);
}

ExitStatus get_exit_status(const report::Run& run) {
  if (report::has_failed(run)) {
    return ExitStatus::failed;
  }
  return run.coverage && run.coverage->fails_gate() ? ExitStatus::coverage_gate_failed : ExitStatus::passed;
}

} // namespace td::commands
