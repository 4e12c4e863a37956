#pragma once

#include "td/model/trace.hpp"

#include <optional>
#include <string>
#include <variant>
#include <vector>

// Why a test class or a test module runs or is skipped. td/report/reasons.hpp converts reasons to text.
namespace td {

namespace reason {

// Reasons to skip.

// A passing trace is valid: each of its dependencies has its recorded checksum.
struct NoDependencyChanged {};
// The module was pruned before the build.
struct NoChangedFile {};
struct OtherShard {};
// Only startup inputs changed, and the run of `canary` shows that the results that the class used did not.
struct StartupUnchanged {
  std::string canary;
};

// Reasons to run a class.

// `option` is the command-line option or environment variable that requests all tests.
struct RunAll {
  std::string option;
};
// The class matches "alwaysRun" in td.json.
struct AlwaysRun {};
// "links" in td.json connects the class to `changed_path`, which is unset if the changed paths are unknown.
struct LinkedPath {
  std::optional<std::string> changed_path;
};
struct NoTrace {};
// The most recent valid trace has an `outcome` other than TraceOutcome::passed.
struct NotPassed {
  TraceOutcome outcome{};
  std::string untraceable_reason;
};
// No trace is valid. `id` is the most specific stale dependency of the most recent one.
struct StaleDependency {
  DependencyId id = 0;
};
// A canary showed that a part of the startup's result that the class used has changed. `kind` satisfies
// is_startup_result_kind, and `name` is that of the marker.
struct StartupChanged {
  DependencyKind kind{};
  std::string name;
};
// Startup inputs changed, and `canary` did not pass or did not show the startup's result.
struct CanaryFailed {
  std::string canary;
};
// Startup inputs changed, and `canary` executed `method`, which it did not in the recording.
struct NewStartupCode {
  std::string canary;
  std::string method;
};
// The class reads `state_name`, and changed code in `writer_class` may store a different value in it.
struct SharedState {
  std::string state_name;
  std::string writer_class;
};
// `class_name` is selected and fails in isolation, so all classes of its module run.
struct OrderDependent {
  std::string class_name;
};

// Reasons to run a module without a class filter.

struct NoMap {};
struct EarlierMapFormat {};
// `differing_keys` are the keys of TestConfiguration in which the most similar trace differs.
struct OtherConfiguration {
  std::vector<std::string> differing_keys;
};
// td cannot record or filter the module. `cause` comes from the component that found that out.
struct Unsupported {
  std::string cause;
};
// The user's filter cannot be combined with a class filter.
struct FilterConflict {};
struct DiscoveryFailed {
  std::string error;
};
struct NoTestsDiscovered {};

// The reason of a module that runs because some of its classes do. See their reasons.
struct ClassesSelected {};

} // namespace reason

using SelectionReason =
    std::variant<reason::NoTrace, reason::NoDependencyChanged, reason::NoChangedFile, reason::OtherShard,
                 reason::RunAll, reason::AlwaysRun, reason::LinkedPath, reason::NotPassed,
                 reason::StaleDependency, reason::SharedState, reason::OrderDependent, reason::NoMap,
                 reason::EarlierMapFormat, reason::OtherConfiguration, reason::Unsupported,
                 reason::FilterConflict, reason::DiscoveryFailed, reason::NoTestsDiscovered,
                 reason::ClassesSelected, reason::StartupUnchanged, reason::StartupChanged,
                 reason::CanaryFailed, reason::NewStartupCode>;

} // namespace td
