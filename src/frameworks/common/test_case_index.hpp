#pragma once

// A filtered run first discovers all tests of the assembly, which takes time and calls the data sources of
// all classes. VSTest also accepts a list of test cases, and then skips discovery. That is correct only if
// the host still executes all code that the discovery of the selected classes would have executed.

#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "td/test_config/filter.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace td::frameworks {

// Returns true if `filter` matches `test` by VSTest's rules. VSTest applies no filter to a list of test
// cases, and some adapters ignore the filter in discovery too.
bool matches_filter(const test_config::Filter& filter, const TestCase& test, const TestIdentity& identity);

struct ResolvedTest {
  const TestCase* test_case = nullptr;
  TestIdentity identity;
};

// Returns true if `filter` matches each of `tests` by VSTest's rules.
bool matches_all_tests(const test_config::Filter& filter, const std::vector<ResolvedTest>& tests);

// The discovered tests of a module, by class.
class TestCaseIndex {
public:
  // Appends the VSTest test cases that run `tests`, the selected tests of `selected_class`, to `test_cases`.
  // Returns false if the class must run with a filter.
  using Converter = std::function<bool(const TestClass& selected_class,
                                       const std::vector<ResolvedTest>& tests, Json& test_cases)>;

  // `discovered_tests` must outlive the index.
  TestCaseIndex(const std::vector<TestCase>& discovered_tests, const TestNameResolver& resolver);

  // Returns the test cases that run exactly `selection`, or std::nullopt if it must run with a filter.
  std::optional<Json> make_test_cases(const Selection& selection, const Converter& convert) const;

private:
  std::map<std::string, std::vector<ResolvedTest>> m_classes;
};

} // namespace td::frameworks
