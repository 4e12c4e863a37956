#pragma once

#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"

#include <set>
#include <string>
#include <vector>

namespace td::frameworks {

// Returns true if the Microsoft.Testing.Platform test `test` has a class in its full name or in its uid.
bool has_class_name(const TestCase& test);

// Returns true if `test`, which resolves to `identity`, has the name of its method and not a custom name.
bool is_named_after_method(const TestCase& test, const TestIdentity& identity);

// Collects TestClass::methods.
class MethodList {
public:
  void add_method(const std::string& method, bool can_run_alone);
  // Returns the sorted methods, or none unless a filter can select each one individually.
  StringList get_selectable_methods() const;

private:
  std::set<std::string> m_methods;
  bool m_can_run_alone = true;
};

// The text that a framework's filters compare.
enum class FilterKey { full_name, type_name };

// Groups `cases`, to which the user's filter has already been applied, by class. Throws UnfilteredRunRequired
// if a filter would need the arguments of a fixture.
std::vector<TestClass> group_test_cases(const std::vector<TestCase>& cases, const TestNameResolver& resolver,
                                        FilterKey key);

} // namespace td::frameworks
