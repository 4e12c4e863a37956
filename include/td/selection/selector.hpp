#pragma once

#include "td/model/test_plan.hpp"
#include "td/selection/recordings.hpp"
#include "td/selection/rules.hpp"
#include "td/selection/shards.hpp"
#include "td/selection/trace_validator.hpp"

// The selection policy. These functions read only their arguments: they do no I/O and produce no messages.
namespace td::selection {

enum class Purpose : std::uint8_t {
  test,   // Selects the classes that the changes can break.
  record, // Selects the classes that need a new trace.
};

// The options that apply to all test modules.
struct Policy {
  Purpose purpose = Purpose::test;
  Rules rules;
  Shard shard;
  // The option or environment variable that requests all tests, if there is one.
  std::optional<std::string> run_all_option;
  bool has_map = true;
};

// What is known about one test module.
struct ModuleInput {
  std::string project;
  std::string framework;
  ChangedPaths changed_paths;
  // If set, the module runs without a class filter for this reason.
  std::optional<SelectionReason> fallback_reason;
  // The classes of the current build. They are needed only if needs_discovery returns true.
  std::vector<TestClass> classes;
  bool can_run_canaries = false;
};

// A write to state that outlives a test class.
struct StateWrite {
  Hash state = 0;
  std::string name;
  // A changed method stores to the state, which affects all its readers. Otherwise a changed class merely
  // writes it, which is assumed not to affect the classes that write it themselves.
  bool is_store_changed = false;
};

// Returns what the code of the current build writes, directly or through its callees.
struct StateWriteQueries {
  std::function<std::vector<StateWrite>(const Dependency& method)> find_method_writes;
  // Considers the methods of `class_name` whose keys are not in `recorded_methods`.
  std::function<std::vector<StateWrite>(const std::string& class_name,
                                        const std::set<Hash>& recorded_methods)>
      find_new_method_writes;
};

// Returns true if select_tests needs `module.classes`.
bool needs_discovery(const Policy& policy, const ModuleInput& module, const TraceValidator& validator);

// Decides which classes of one built test module run, and why. `validator` has the module's traces and the
// current checksums. `state_queries` is not used for Purpose::record.
ModuleSelection select_tests(const Policy& policy, const ModuleInput& module, TraceValidator& validator,
                             const StateWriteQueries& state_queries);

// Returns true if `policy` permits pruning `module`, whose most recent recording is `recording`. The Pruner
// decides whether the changes permit it.
bool can_prune(const Policy& policy, const ModuleInput& module, const Recording& recording);

// Returns the selection of a pruned module, which skips the classes of `recording`.
ModuleSelection skip_recorded_classes(const Recording& recording);

} // namespace td::selection
