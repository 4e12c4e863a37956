#pragma once

// Converts the typed reasons of a test plan to text.

#include "td/model/test_plan.hpp"
#include "td/report/model.hpp"

#include <functional>

namespace td::report {

// Returns what changed about a stale dependency, such as "Cart.Total() changed, src/Shop/Cart.cs:41".
using DescribeChange = std::function<std::string(DependencyId)>;

// Returns a clause such as "no dependency changed". `describe_change` is needed only for
// reason::StaleDependency.
std::string describe_reason(const SelectionReason& selection_reason,
                            const DescribeChange& describe_change = {});

// Sets the action, the reason and the classes of `module` from `selection`.
void describe_selection(const ModuleSelection& selection, Mode mode, const DescribeChange& describe_change,
                        Module& module);

} // namespace td::report
