#pragma once

#include "td/model/startup.hpp"
#include "td/model/test_plan.hpp"
#include "td/selection/trace_validator.hpp"

// Every integration test runs its application's startup. If only startup inputs changed, one of those tests
// runs first, as a canary, and shows which parts of the startup's result differ.
namespace td::selection {

// The estimated time to start a traced test host, which recorded durations omit.
constexpr Seconds k_canary_overhead{2};

// Returns the trace of `group` that is cheapest to run as its canary, or null if a canary is not expected to
// save time.
const Trace* choose_canary(const Traces& group);

// Returns the conditional traces of `selection`, grouped by their startup, and by their models if those may
// have changed. Omits the groups without a canary.
std::vector<Traces> find_canary_groups(const ModuleSelection& selection, TraceValidator& validator);

// Gives each trace of `group` a reason in `validator`, based on `run`, the run of its member `canary`. If
// the changes affected the canary itself so that it proves nothing, returns the traces that another one may
// confirm.
Traces apply_canary_run(const Traces& group, const Trace& canary, const CanaryRun& run,
                        TraceValidator& validator);

} // namespace td::selection
