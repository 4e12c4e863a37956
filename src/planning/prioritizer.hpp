#pragma once

#include "change_attributor.hpp"
#include "td/selection/ranking.hpp"

namespace td::planning {

enum class BudgetedTraces : std::uint8_t { included, ignored };

// Returns those of `traces` that no budgeted run has stored.
Traces remove_budgeted_traces(Traces traces);

// Applies the cost model and the ranking to the plans of one test suite.
class Prioritizer {
public:
  // The arguments must outlive this object.
  Prioritizer(const suite::TestSuite& suite, const MapContents& map, ChangeAttributor& attributor);

  // Gives each class of `plan` its one recorded duration, whichever trace its selection is based on.
  void set_recorded_durations(TestPlan& plan) const;
  selection::RunEstimate estimate_suite(const TestPlan& plan) const;
  // Includes the classes that `plan` assigns to other shards.
  selection::RunEstimate estimate_selection(const TestPlan& plan) const;
  selection::Ranking rank_classes(const TestPlan& plan, BudgetedTraces budgeted_traces) const;

private:
  const suite::TestSuite& m_suite;
  const MapContents& m_map;
  ChangeAttributor& m_attributor;
  std::vector<selection::CostModel> m_costs; // By module.
};

} // namespace td::planning
