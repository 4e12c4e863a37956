#pragma once

#include <map>
#include <string>

namespace td::frameworks {

// Restricts the classes of its module that may run at the same time as one class.
struct ClassConstraint {
  std::string group; // Classes with the same non-empty group run one at a time.
  bool is_exclusive = false;

  bool operator==(const ClassConstraint&) const = default;
};

// Describes which classes of one module the user's command runs at the same time.
struct Parallelism {
  std::size_t max_class_count = 1;
  std::map<std::string, ClassConstraint> constraints; // By class name. An absent class is unconstrained.
};

} // namespace td::frameworks
