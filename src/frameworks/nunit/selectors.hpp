#pragma once

#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"

#include <string>
#include <vector>

namespace td::frameworks::nunit {

// Returns the classes of `cases`, an unfiltered discovery, that the filter of `configuration` may run. The
// selectors of a class are filter terms; it has none if `FullyQualifiedName=CLASS` selects it. Throws
// UnfilteredRunRequired if the run may contain only explicit tests.
std::vector<TestClass> group_fixtures(const std::vector<TestCase>& cases, const TestNameResolver& resolver,
                                      const Configuration& configuration);

// Returns a filter that selects the classes of `selection` under the rules in filter_match.hpp.
std::string make_fixture_filter(const Selection& selection);

} // namespace td::frameworks::nunit
