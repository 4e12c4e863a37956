#pragma once

#include "td/frameworks/test_case.hpp"
#include "td/model/test_result.hpp"

#include <functional>
#include <optional>
#include <vector>

namespace td::frameworks {

// The operations that the `execution` module provides to a ClassRunner. Each call starts a new test host.
struct HostOperations {
  // Discovers the tests under `configuration`, without the tracer. Throws Error on failure.
  std::function<std::vector<TestCase>(const Configuration& configuration)> discover_tests;
  // Returns the cached result of a discovery under ClassRunner::get_discovery_configuration.
  TestCaseProvider get_discovered_tests;
  // Runs `selection` under `configuration`. Under VSTest, `test_cases` replaces the class filter if it is
  // set.
  std::function<ModuleResult(const Configuration& configuration, const Selection& selection,
                             std::optional<Json> test_cases)>
      run_host;
};

// Decides how the classes of one module run in isolation, so that as little code of other classes as possible
// enters their traces. The base class runs them with a class filter under the unmodified configuration.
class ClassRunner {
public:
  explicit ClassRunner(Configuration configuration) : m_configuration(std::move(configuration)) {}
  ClassRunner(const ClassRunner&) = delete;
  ClassRunner& operator=(const ClassRunner&) = delete;
  virtual ~ClassRunner() = default;

  virtual Configuration get_discovery_configuration() const { return m_configuration; }

  virtual ModuleResult run_classes(const Selection& selection, const HostOperations& host) {
    return host.run_host(m_configuration, selection, std::nullopt);
  }

protected:
  const Configuration& get_configuration() const { return m_configuration; }

private:
  Configuration m_configuration;
};

} // namespace td::frameworks
