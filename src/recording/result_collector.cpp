#include "result_collector.hpp"

#include "units.hpp"

#include <fmt/core.h>

namespace td::recording {

void ResultCollector::add_class(std::size_t module, const std::string& class_name,
                                const ModuleResult& result) {
  std::optional<ModuleResult>& total = m_results[module];
  if (!total) {
    total = {.started = result.started};
  }
  const std::vector<TestResult> tests = get_class_results(result, class_name);
  for (const TestResult& test : tests) {
    m_listener.on_result(module, test);
  }
  total->tests.insert(total->tests.end(), tests.begin(), tests.end());
  if (m_listener.on_class && result.host_failure.empty()) {
    m_listener.on_class(tests);
  }
  total->duration = std::chrono::system_clock::now() - total->started;
  total->timed_out = total->timed_out || result.timed_out;
  if (!result.host_failure.empty()) {
    total->host_failure +=
        fmt::format("{}{}: {}", total->host_failure.empty() ? "" : "\n", class_name, result.host_failure);
  }
}

void ResultCollector::remove_class(std::size_t module, const std::string& class_name) {
  if (std::optional<ModuleResult>& total = m_results[module]) {
    std::erase_if(total->tests, [&](const TestResult& test) { return test.class_name == class_name; });
    m_listener.on_rerun(module);
  }
}

} // namespace td::recording
