#include "prioritizer.hpp"

#include <algorithm>
#include <iterator>

namespace td::planning {

Traces remove_budgeted_traces(Traces traces) {
  std::erase_if(traces, [](const Trace* trace) { return trace->is_from_budgeted_run; });
  return traces;
}

Prioritizer::Prioritizer(const suite::TestSuite& suite, const MapContents& map, ChangeAttributor& attributor)
    : m_suite(suite), m_map(map), m_attributor(attributor) {
  m_costs.reserve(suite.modules.size());
  for (const suite::TestModule& module : suite.modules) {
    m_costs.emplace_back(module.traces, module.configuration);
  }
}

void Prioritizer::set_recorded_durations(TestPlan& plan) const {
  for (std::size_t module = 0; module < plan.size(); ++module) {
    for (ClassSelection& test_class : plan[module].classes) {
      // The cost model does not know a class that only a budgeted run has recorded.
      if (const Seconds duration = m_costs[module].get_recorded_duration(test_class.test_class.name);
          duration > Seconds()) {
        test_class.recorded_duration = duration;
      }
    }
  }
}

selection::RunEstimate Prioritizer::estimate_suite(const TestPlan& plan) const {
  selection::RunEstimate estimate;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    estimate.add_classes(module, selection::estimate_all_classes(plan[module], m_costs[module]));
  }
  return estimate;
}

selection::RunEstimate Prioritizer::estimate_selection(const TestPlan& plan) const {
  selection::RunEstimate estimate;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    const ModuleSelection& selection = plan[module];
    if (selection.classes.empty() && (selection.action != ModuleAction::skip ||
                                      std::holds_alternative<reason::OtherShard>(selection.reason))) {
      estimate.add_classes(module, m_costs[module].estimate_module());
    }
    for (const ClassSelection& test_class : selection.classes) {
      if (test_class.action != ClassAction::skip) {
        estimate.add_classes(module, m_costs[module].estimate_class(test_class.test_class));
      }
    }
  }
  return estimate;
}

selection::Ranking Prioritizer::rank_classes(const TestPlan& plan, BudgetedTraces budgeted_traces) const {
  std::vector<selection::WorkItem> items;
  for (std::size_t module = 0; module < plan.size(); ++module) {
    const Traces& traces = m_suite.modules[module].traces;
    std::ranges::move(selection::make_work_items(module, plan[module], m_map,
                                                 budgeted_traces == BudgetedTraces::included
                                                     ? traces
                                                     : remove_budgeted_traces(traces),
                                                 m_costs[module], m_attributor.make_queries(module)),
                      std::back_inserter(items));
  }
  return selection::rank_items(std::move(items), estimate_suite(plan).get_serial_time());
}

} // namespace td::planning
