#pragma once

#include "td/base/time.hpp"
#include "td/model/line_coverage.hpp"
#include "td/model/test_plan.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace td::report {

// Why a selected class does not run.
enum class Deferral : std::uint8_t {
  none,
  budget,       // It is left for `td test --remaining`.
  budgeted_run, // This is the run with --remaining, and the budget includes the class.
  failure,      // --fail-fast stopped the run before it.
};

struct ClassPlan {
  std::string name;
  bool runs = false;
  std::string reason; // For example "Cart.Total() changed, src/Shop/Cart.cs:41".
  std::size_t test_count = 0;
  Seconds recorded{};          // The duration of the class's tests in the recording.
  bool other_shard = false;    // Selected and assigned to another shard, so it neither runs nor saves time.
  bool is_conditional = false; // Selected unless a canary shows that it is unaffected.
  Deferral deferral = Deferral::none;
  bool is_budgeted = false; // The budget includes it, in whichever shard.
  std::size_t rank = 0;     // One more than its index in Run::order, or 0 if it has none.
};

// The plan and the results of one test project for one target framework.
struct Module {
  std::string project; // Relative to the repository root.
  std::string framework;
  fs::path assembly;
  ModuleAction action = ModuleAction::skip;
  std::string reason;
  std::vector<ClassPlan> classes;     // Empty if td has no test discovery result.
  std::vector<std::string> kept;      // Descriptions of the test configuration that applies.
  std::string unjoinable;             // The user's filter, if td cannot combine a class filter with it.
  std::optional<ModuleResult> result; // Empty until the module has run.
  // These are true if the user's arguments enable the feature in Microsoft's Azure DevOps extension. td must
  // then not duplicate it.
  bool publishes_itself = false;      // --publish-azdo-test-results
  bool annotates_itself = false;      // --report-azdo
  std::string machine;                // In a merge, the machine that ran the module.
  Deferral deferral = Deferral::none; // Set if that is why no class of the module runs.
  bool is_budgeted = false;           // The budget includes the entire module, whose classes are unknown.
};

// A shadow run executes all tests, and its plan describes what td would have selected. In a recording, the
// selected classes are recorded. A merge contains results that were read from files, and has no plan.
enum class Mode { test, shadow, record, merge };

// A class that failed in a shadow run and would not have been selected.
struct Miss {
  std::string project;
  std::string framework;
  std::string class_name;
};

// An entry of the order of the selected classes. selection::WorkItem describes the members.
struct RankedItem {
  std::size_t module = 0;
  std::vector<std::string> class_names;
  std::string priority; // For example "it failed recently".
  bool is_required = false;
  bool has_usable_trace = true;
  bool is_named_after_change = false;
  std::size_t change_count = 0;
  std::size_t new_change_count = 0;
  Seconds duration{}; // In a host that has already started.
  double suite_ratio = 0;
  Seconds wall_time{};
};

struct Budget {
  std::string limit; // For example "10%" or "90s".
  bool is_remaining = false;
  std::string checksum; // Of the classes within the budget. Two runs with the same one divide alike.
};

// The input of every report format.
struct Run {
  Mode mode = Mode::test;
  fs::path root; // The repository root.
  std::string base;
  std::vector<std::string> changed_paths;
  std::vector<std::string> notes; // A message for each fallback that made td select more tests.
  // Changed code that no test covers, for example "Cart.Clear(), src/Shop/Cart.cs:52".
  std::vector<std::string> uncovered;
  std::shared_ptr<const CoverageReport> coverage; // Null unless a coverage report or gate is requested.
  std::vector<Module> modules;
  std::vector<Miss> misses;
  Timestamp started;
  Seconds duration{};
  Seconds build_time{};
  Seconds test_time{};
  bool merged_partial = false; // In a merge, true if an input file is from a partial run.
  // If not empty, the reason that the user's command runs unchanged. The only module is then the command's
  // solution or project.
  std::string fallback_reason;
  // The estimated wall time of all tests minus that of the selected ones. It is unset in a recording.
  std::optional<Seconds> saved_time;
  std::vector<RankedItem> order; // Empty unless the command needs it.
  std::optional<Budget> budget;
  // If classes are deferred, the changes that the selection covers, and those that the other classes cover.
  std::size_t change_count = 0;
  std::size_t exercised_change_count = 0;
};

} // namespace td::report
