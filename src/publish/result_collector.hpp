#pragma once

#include "td/report/model.hpp"

#include <map>
#include <mutex>

namespace td::publish {

// Keeps the plan and the results of a run in progress, so that an interrupted run can be reported.
// Thread-safe.
class ResultCollector {
public:
  // Copies `plan`. Results for a `module_index` that is not an index of `plan.modules` are ignored.
  void set_plan(const report::Run& plan);
  void add_result(std::size_t module_index, const TestResult& result);
  // Makes the next results of the module replace earlier results of the same name, in order.
  void begin_rerun(std::size_t module_index);
  // Returns the plan with the results so far, and leaves this object empty.
  report::Run take_run();

private:
  // The results that share a full name, as data rows can.
  struct NameGroup {
    std::vector<std::size_t> result_indexes;
    std::size_t next_index = 0; // Into `result_indexes`: the result that the next one replaces.
  };

  std::mutex m_mutex;
  report::Run m_run{.started = std::chrono::system_clock::now()};
  std::vector<std::map<std::string, NameGroup>> m_groups_by_module;
};

} // namespace td::publish
