#pragma once

#include "td/frameworks/test_case.hpp"
#include "td/model/test_class.hpp"

#include <string>
#include <vector>

namespace td::frameworks {

// Returns the names under which a filter matches `test_class`.
StringList get_filter_names(const TestClass& test_class);
StringList get_filter_names(const std::vector<TestClass>& classes);

// Returns the filter names of the discovered classes that `selection` excludes. Filters ignore case, so a
// class whose name differs from a selected one only by case is not among them.
StringList get_unselected_names(const Selection& selection);

// Returns a VSTest filter that selects the classes of `selection` by substrings of their tests' full names.
std::string make_substring_filter(const Selection& selection);

} // namespace td::frameworks
