#pragma once

#include "td/recording/recording.hpp"

#include <utility>

namespace td::recording {

// Combines the results of the hosts of a recording into one result for each module. Not thread-safe.
class ResultCollector {
public:
  ResultCollector(std::size_t module_count, const Listener& listener)
      : m_results(module_count), m_listener(listener) {}

  // Adds the tests of `class_name` in `result`, and the failure of its host.
  void add_class(std::size_t module, const std::string& class_name, const ModuleResult& result);
  // Removes the tests of `class_name`, which is about to run again.
  void remove_class(std::size_t module, const std::string& class_name);

  // Returns the results since the previous call.
  Results take_results() { return std::exchange(m_results, Results(m_results.size())); }

private:
  Results m_results;
  const Listener& m_listener;
};

} // namespace td::recording
