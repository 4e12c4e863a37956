#pragma once

#include "td/model/test_plan.hpp"
#include "td/selection/cost_model.hpp"

#include <functional>

// Converts a selection to the units that can be ordered, batched and deferred.
namespace td::selection {

// Where a change comes from. A smaller value takes precedence.
enum class ChangeOrigin : std::uint8_t {
  branch,
  unknown,
  base, // It is on the base already, so a newer recording would not show it.
};

// The attribution of the changes of one test module.
struct OriginQueries {
  std::function<ChangeOrigin(DependencyId)> find_dependency_origin;
  // Returns the origin of the source file of a test class that has no trace.
  std::function<ChangeOrigin(const std::string& class_name)> find_class_origin;
};

// The tiers of the order, the first one first.
enum class Priority : std::uint8_t { edited_test, recent_failure, branch_change, other, base_change };

// A stale dependency of a class.
struct CoveredChange {
  Hash subject = 0;             // The changed method, type or file.
  DependencyId dependency = 0;  // Differs between classes that take different paths through a method.
  bool is_type_named = false;   // The name of the test class contains that of the changed type.
  bool is_member_named = false; // That name, or the name of one of its tests, contains that of the method.
};

// A selected class, or all selected classes of a module if one is order-dependent.
struct WorkItem {
  std::size_t module = 0;
  // One empty name represents a module whose classes are unknown.
  std::vector<std::string> class_names;
  Priority priority = Priority::other;
  // No budget defers it: it is new on the branch, td knows nothing about it, or the user requests it.
  bool is_required = false;
  bool has_usable_trace = true;
  bool has_failed_in_budgeted_run = false; // Its most recent trace is such a failure.
  std::size_t test_count = 0;
  Cost cost;
  ChangeOrigin origin = ChangeOrigin::unknown; // That of `changes`. Changes of a later origin are omitted.
  std::vector<CoveredChange> changes;

  // These are set by accumulate_times, and include the preceding and the required items.
  double suite_ratio = 0; // The smallest Budget::suite_ratio with which all of them run.
  Seconds wall_time{};    // The smallest Budget::wall_time with which all of them run.
  std::size_t subject_count = 0;
  std::size_t new_subject_count = 0; // The subjects of `changes` that no preceding item covers.
};

// Returns the name of the outermost type in the CLR name `class_name`, without namespace and arity.
std::string_view get_outer_class_name(std::string_view class_name);
// Returns the name of the outermost type in `display_name`, which is that of a method or of a type.
std::string_view get_outer_type_name(std::string_view display_name);

// Returns why each class of `selection` is selected. An element is unset if the class is not selected, or
// would run without any change.
std::vector<std::optional<ChangeOrigin>> find_class_origins(const ModuleSelection& selection,
                                                            const OriginQueries& queries);

// Returns the cost of all classes of `selection`, selected or not.
Cost estimate_all_classes(const ModuleSelection& selection, const CostModel& costs);

// Returns the items for the classes that `selection` runs. It is that of the module at index `module`, whose
// `traces` belong to `map`.
std::vector<WorkItem> make_work_items(std::size_t module, const ModuleSelection& selection,
                                      const MapContents& map, const Traces& traces, const CostModel& costs,
                                      const OriginQueries& queries);

} // namespace td::selection
