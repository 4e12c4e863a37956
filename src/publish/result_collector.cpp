#include "result_collector.hpp"

#include "td/report/results.hpp"

#include <utility>

namespace td::publish {

void ResultCollector::set_plan(const report::Run& plan) {
  const std::scoped_lock lock(m_mutex);
  m_run = plan;
  m_groups_by_module.assign(plan.modules.size(), {});
}

void ResultCollector::add_result(std::size_t module_index, const TestResult& result) {
  const std::scoped_lock lock(m_mutex);
  if (module_index >= m_groups_by_module.size()) {
    return;
  }
  std::optional<ModuleResult>& module_result = m_run.modules[module_index].result;
  if (!module_result) {
    module_result = ModuleResult{.started = result.started};
  }
  NameGroup& group = m_groups_by_module[module_index][report::get_full_name(result)];
  if (group.next_index == group.result_indexes.size()) {
    group.result_indexes.push_back(module_result->tests.size());
    module_result->tests.emplace_back();
  }
  module_result->tests[group.result_indexes[group.next_index++]] = result;
}

void ResultCollector::begin_rerun(std::size_t module_index) {
  const std::scoped_lock lock(m_mutex);
  if (module_index < m_groups_by_module.size()) {
    for (auto& [name, group] : m_groups_by_module[module_index]) {
      group.next_index = 0;
    }
  }
}

report::Run ResultCollector::take_run() {
  const std::scoped_lock lock(m_mutex);
  m_groups_by_module.clear();
  return std::exchange(m_run, {});
}

} // namespace td::publish
