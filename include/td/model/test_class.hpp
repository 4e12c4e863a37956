#pragma once

#include <string>
#include <vector>

namespace td {

// A class with at least one test that the user's configuration includes.
struct TestClass {
  // The same as TestResult::class_name. It names no type only if an NUnit fixture computes its name at run
  // time and several types could have built it. Neither `name` nor `selectors` contains a fixture's
  // arguments.
  std::string name;
  // A theory may count as one test. Zero if only a run can show whether the user's filter includes any test.
  std::size_t test_count = 0;
  // Additional filter terms that are needed to match its tests, such as custom names.
  std::vector<std::string> selectors;
  // The sorted CLR names of its test methods. Empty if they cannot run individually.
  std::vector<std::string> methods;
  // The subset of `methods` to run, each with all its data rows. Empty to run the entire class.
  std::vector<std::string> selected_methods;
};

} // namespace td
