#include "td/execution/launcher.hpp"

#include "common/imports.hpp"
#include "executor/test_executor.hpp"
#include "executor_factory.hpp"
#include "td/base/error.hpp"
#include "td/execution/discovery_cache.hpp"
#include "td/frameworks/class_runner.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/test_config/configuration.hpp"

#include <fmt/core.h>

#include <optional>

namespace td::execution {

// The executor, the class runner and the discovered tests of one module.
class Launcher::ModuleSession {
public:
  ModuleSession(const Module& module, DiscoveryCache& discovery_cache)
      : m_module(module), m_discovery_cache(discovery_cache), m_executor(create_executor(m_module)) {
    set_module(module);
  }

  bool is_for_module(const Module& module) const { return module.configuration == m_module.configuration; }

  // Returns true if `module` is another build of this session's, which the same runner process can serve.
  bool is_compatible(const Module& module) const {
    return module.target.assembly == m_module.target.assembly && module.adapter == m_module.adapter &&
           module.target.properties == m_module.target.properties &&
           module.configuration_digests == m_module.configuration_digests &&
           module.configuration->environment == m_module.configuration->environment;
  }

  void set_module(const Module& module) {
    m_module = module;
    m_module.paused_run.reset(); // This session may outlive the recording.
    m_class_runner = m_module.adapter->create_class_runner(*m_module.configuration);
    m_discovery_configuration = m_class_runner->get_discovery_configuration();
    m_cases.reset();
  }

  std::vector<TestClass> discover_classes(const platform::Environment& environment) {
    std::vector<TestCase> cases = m_executor->discover_tests(m_discovery_configuration, environment);
    // A defective test adapter also discovers no tests, which must not be taken for an empty selection.
    if (cases.empty() && !test_config::has_filter(m_discovery_configuration)) {
      throw frameworks::UnfilteredRunRequired("test discovery found no tests");
    }
    const FrameworkAdapter& adapter = *m_module.adapter;
    const Configuration& configuration = *m_module.configuration;
    std::vector<TestClass> classes =
        adapter.group_by_class(cases, *adapter.load_name_resolver(configuration.assembly), configuration);
    m_discovery_cache.get_tests(m_module,
                                [&] { return std::make_shared<std::vector<TestCase>>(std::move(cases)); });
    return classes;
  }

  ModuleResult run_classes(const Selection& selection, const platform::Environment& environment,
                           Seconds timeout) {
    const auto discover_tests = [&](const Configuration& configuration) {
      return m_executor->discover_tests(configuration, {});
    };
    const frameworks::TestCaseProvider get_discovered_tests = [&]() -> const std::vector<TestCase>& {
      if (!m_cases) {
        m_cases = m_discovery_cache.get_tests(m_module, [&] {
          return std::make_shared<std::vector<TestCase>>(discover_tests(m_discovery_configuration));
        });
      }
      return *m_cases;
    };
    const auto run_host = [&](const Configuration& configuration, const Selection& host_selection,
                              std::optional<Json> test_cases) {
      return m_executor->run_isolated(
          {configuration, host_selection, std::move(test_cases), get_discovered_tests, environment, timeout});
    };
    return m_class_runner->run_classes(selection, {discover_tests, get_discovered_tests, run_host});
  }

private:
  Module m_module;
  DiscoveryCache& m_discovery_cache;
  std::unique_ptr<TestExecutor> m_executor;
  std::unique_ptr<frameworks::ClassRunner> m_class_runner;
  Configuration m_discovery_configuration;
  DiscoveryCache::TestCases m_cases;
};

Launcher::Launcher() : Launcher(std::make_shared<DiscoveryCache>()) {}

Launcher::Launcher(std::shared_ptr<DiscoveryCache> discovery_cache)
    : m_discovery_cache(std::move(discovery_cache)) {}

Launcher::~Launcher() = default;

Launcher::ModuleSession& Launcher::get_session(const Module& module) {
  if (!m_session || !m_session->is_compatible(module)) {
    // The previous session's processes exit first.
    m_session.reset();
    m_session = std::make_unique<ModuleSession>(module, *m_discovery_cache);
  } else if (!m_session->is_for_module(module)) {
    m_session->set_module(module);
  }
  return *m_session;
}

std::vector<TestClass> Launcher::discover_tests(const Module& module,
                                                const platform::Environment& environment) {
  return get_session(module).discover_classes(environment);
}

ModuleResult Launcher::run_classes(const Module& module, const std::vector<TestClass>& discovered_classes,
                                   const std::vector<TestClass>& classes,
                                   const platform::Environment& environment, Seconds timeout) {
  if (!module.unjoinable.empty()) {
    throw Error(fmt::format("td cannot combine a class filter with {}", module.unjoinable));
  }
  // An empty filter would run all tests.
  if (classes.empty()) {
    return {};
  }
  return get_session(module).run_classes({discovered_classes, classes}, environment, timeout);
}

} // namespace td::execution
