#pragma once

// Models of how each test runner evaluates a filter, written from the runners' sources, independently of td's
// parser.

#include <string>
#include <vector>

namespace td::test {

struct ModelTest {
  std::string class_name;
  std::string fixture; // The class as it appears in the full name.
  std::string method;
  std::vector<std::string> suites; // The full names of the enclosing NUnit suites.
  bool is_slow = false;            // It is in the category Slow.

  std::string get_full_name() const { return fixture + "." + method; }
};

// Both throw std::runtime_error where the runner would reject `filter`.
bool matches_vstest_filter(const std::string& filter, const ModelTest& test);
bool matches_nunit_filter(const std::string& filter, const ModelTest& test);

bool matches_xunit_options(const std::vector<std::string>& arguments, const ModelTest& test);
bool matches_tree_filter(const std::string& filter, const ModelTest& test);

} // namespace td::test
