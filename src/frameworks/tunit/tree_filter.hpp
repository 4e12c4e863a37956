#pragma once

#include "td/frameworks/test_case.hpp"

#include <optional>
#include <string>

namespace td::frameworks::tunit {

// Returns a value for --treenode-filter that selects exactly `selection`, or std::nullopt if there is none.
// Such a filter matches each combination of its namespaces and its classes.
std::optional<std::string> make_tree_filter(const Selection& selection);

} // namespace td::frameworks::tunit
