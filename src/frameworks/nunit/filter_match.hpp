#pragma once

// NUnit's adapter parses a VSTest filter again, by different rules: comparisons are case-sensitive, a space
// ends a value, there are no escapes, and a condition matches a test if it matches any enclosing suite.
// Discovery does not apply those rules, so td discovers all tests and evaluates the user's filter itself.

#include "td/base/files.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/test_config/filter.hpp"

namespace td::frameworks::nunit {

// Discovery does not report every enclosing suite, so the result of some conditions is unknown.
enum class FilterMatch { no, maybe, yes };

// Evaluates `filter` for `test`, which resolves to `identity`. `assembly` is the name of the root suite.
FilterMatch evaluate_filter(const test_config::Filter& filter, const TestCase& test,
                            const TestIdentity& identity, const fs::path& assembly);
bool is_explicit(const TestCase& test);

} // namespace td::frameworks::nunit
