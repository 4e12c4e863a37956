#include "test_driver.hpp"

#include "td/commands/planned_run.hpp"
#include "td/execution/launcher.hpp"
#include "td/suite/build.hpp"
#include "td/test_config/configuration.hpp"

#include <algorithm>

namespace td::audit {

struct TestDriver::State {
  struct TestHost {
    execution::Module module;
    std::vector<TestClass> discovered_classes;
    execution::Launcher launcher;
  };

  commands::Options options;
  commands::Terminal terminal{commands::Verbosity::silent};
  commands::Session session{options, terminal};
  commands::PlannedRun planned;
  std::map<std::size_t, TestHost> hosts_by_module;

  explicit State(commands::Options initial_options) : options(std::move(initial_options)) {}

  report::Run make_plan(selection::Rankings rankings) {
    planned = commands::plan_run(session, commands::Canaries::run, rankings);
    planned.build.reset(); // The next mutant overwrites the assemblies that it has mapped.
    return planned.run;
  }

  void prepare_mutant(const std::string& changed_path) {
    session.suite.arguments.no_build = !changed_path.empty();
    options.shadow = changed_path.empty(); // A shadow run builds the pruned projects too.
    options.also_changed = changed_path.empty() ? std::vector<std::string>() : std::vector{changed_path};
  }

  Seconds measure_jobs(const std::vector<execution::Job>& jobs) const {
    const Stopwatch stopwatch;
    if (!jobs.empty()) {
      execution::run_tests(jobs, session.suite.arguments, {});
    }
    return stopwatch.get_elapsed();
  }
};

TestDriver::TestDriver(commands::Options options) : m_state(std::make_unique<State>(std::move(options))) {
  m_state->session.load_suite();
}

TestDriver::~TestDriver() = default;

SolutionLayout TestDriver::get_solution_layout() const {
  const commands::Session& session = m_state->session;
  SolutionLayout layout{.root = session.suite.repository.get_root(),
                        .projects = session.suite.workspace.projects};
  for (const suite::TestModule& module : session.suite.modules) {
    layout.test_output_directories.push_back(module.tests.target.assembly.parent_path());
  }
  return layout;
}

const suite::TestSuite& TestDriver::get_suite() const {
  return m_state->session.suite;
}

const MapContents& TestDriver::get_map() const {
  return m_state->session.map;
}

bool TestDriver::has_test_hooks() const {
  return std::ranges::any_of(get_suite().modules, [](const suite::TestModule& module) {
    return !module.tests.configuration->hooks.empty();
  });
}

report::Run TestDriver::plan_changes() {
  return m_state->make_plan(selection::Rankings::none);
}

report::Run TestDriver::plan_all_projects() {
  for (const suite::TestModule& module : m_state->session.suite.modules) {
    m_state->options.also_changed.push_back(module.tests.name);
  }
  return plan_changes();
}

report::Run TestDriver::plan_mutant(const std::string& changed_path) {
  m_state->prepare_mutant(changed_path);
  return m_state->make_plan(selection::Rankings::run_and_budget);
}

selection::Ranking TestDriver::rank_built_mutant(const std::string& changed_path) {
  m_state->prepare_mutant(changed_path);
  return commands::plan_run(m_state->session, commands::Canaries::omit, selection::Rankings::run).ranking;
}

void TestDriver::rebuild_all_projects() {
  m_state->session.suite.arguments.no_build = false;
  suite::build_all_modules(get_suite(), get_map(), m_state->terminal);
}

const selection::Ranking& TestDriver::get_budget_ranking() const {
  return m_state->planned.budget_ranking;
}

std::vector<TestClass> TestDriver::get_discovered_classes(std::size_t module_index) const {
  return m_state->planned.plan[module_index].get_discovered_classes();
}

bool TestDriver::is_class_selected(std::size_t module_index, const std::string& class_name) const {
  return m_state->planned.plan[module_index].includes_class(class_name);
}

bool TestDriver::is_test_selected(std::size_t module_index, const TestResult& test) const {
  return m_state->planned.plan[module_index].includes_test(test);
}

void TestDriver::prepare_test_host(std::size_t module_index) {
  if (get_discovered_classes(module_index).empty()) {
    return;
  }
  execution::Module& module = m_state->session.suite.modules[module_index].tests;
  execution::prepare_recording(module, m_state->session.suite.arguments);
  State::TestHost& host = m_state->hosts_by_module[module_index];
  host.module = module;
  host.discovered_classes = get_discovered_classes(module_index);
}

ModuleResult TestDriver::run_classes(std::size_t module_index, const std::vector<TestClass>& classes,
                                     Seconds timeout) {
  if (classes.empty()) {
    return {};
  }
  State::TestHost& host = m_state->hosts_by_module.at(module_index);
  return host.launcher.run_classes(host.module, host.discovered_classes, classes, {}, timeout);
}

Seconds TestDriver::measure_selected_tests() {
  return m_state->measure_jobs(commands::make_jobs(m_state->session, m_state->planned.plan).jobs);
}

Seconds TestDriver::measure_baseline() {
  State& state = *m_state;
  Seconds build_time = state.planned.run.build_time;
  // The baseline also builds the projects that the current plan pruned.
  if (!std::ranges::all_of(state.planned.plan, &ModuleSelection::is_validated)) {
    state.options.run_all = "the audit";
    build_time = std::max(build_time, plan_changes().build_time);
  }
  std::vector<execution::Job> jobs;
  jobs.reserve(state.session.suite.modules.size());
  for (const suite::TestModule& module : state.session.suite.modules) {
    jobs.push_back({.module = &module.tests});
  }
  return build_time + state.measure_jobs(jobs);
}

} // namespace td::audit
