#pragma once

#include "td/base/time.hpp"

#include <map>
#include <string>
#include <vector>

namespace td::selection {

// A class in the plan that all CI jobs receive.
struct PlannedClass {
  std::string project;
  std::string framework;
  std::string name;
  bool runs = false;
  Seconds duration{};
  bool is_deferred = false; // It belongs to the other part of a budgeted run.
};

// The classes of one CI job. The assignment depends only on the plan and on names, never on a job's map, so
// the jobs together run every class exactly once even if their maps differ.
class Shard {
public:
  Shard() = default;
  // `index` is 1-based. `startup_time` is the cost of each class in addition to its duration.
  Shard(std::size_t index, std::size_t count, std::vector<PlannedClass> plan, Seconds startup_time);

  std::size_t get_index() const { return m_index; }
  std::size_t get_count() const { return m_count; }
  bool is_split() const { return m_count > 1; }
  bool contains_class(const std::string& project, const std::string& framework,
                      const std::string& class_name) const;
  // Returns true if this shard runs a module that cannot be split into classes.
  bool contains_module(const std::string& project, const std::string& framework) const {
    return contains_class(project, framework, {});
  }

private:
  std::size_t m_index = 1;
  std::size_t m_count = 1;
  // The 0-based shard index of each planned class, by project, framework and name.
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> m_assignments;
};

} // namespace td::selection
