#include "grouping.hpp"

#include "td/base/text.hpp"
#include "td/frameworks/errors.hpp"

#include <algorithm>
#include <map>

namespace td::frameworks {

namespace {

// Returns true if `identity.fixture` has an argument list that is not part of the class's CLR name.
bool has_fixture_arguments(const TestIdentity& identity) {
  return identity.fixture.find('(') != std::string::npos &&
         (!identity.is_type || replace_all(identity.fixture, "\\", "") != identity.class_name);
}

} // namespace

bool has_class_name(const TestCase& test) {
  return !test.full_name.empty() || test.id.find('.') != std::string::npos;
}

bool is_named_after_method(const TestCase& test, const TestIdentity& identity) {
  return identity.is_type && identity.is_method && (test.method.empty() || test.method == identity.method);
}

void MethodList::add_method(const std::string& method, bool can_run_alone) {
  m_methods.insert(method);
  m_can_run_alone = m_can_run_alone && can_run_alone;
}

StringList MethodList::get_selectable_methods() const {
  // Most filters ignore case.
  std::set<std::string> distinct;
  for (const std::string& method : m_methods) {
    distinct.insert(to_lower(method));
  }
  return m_can_run_alone && distinct.size() == m_methods.size()
             ? StringList(m_methods.begin(), m_methods.end())
             : StringList();
}

std::vector<TestClass> group_test_cases(const std::vector<TestCase>& cases, const TestNameResolver& resolver,
                                        FilterKey key) {
  const bool uses_full_name = key == FilterKey::full_name;
  std::map<std::string, TestClass> classes;
  std::map<std::string, MethodList> methods;
  for (const TestCase& test : cases) {
    const TestIdentity identity = resolver.resolve_name(test.full_name);
    // The filter would need the arguments, and the map must not store them.
    if (uses_full_name && has_fixture_arguments(identity)) {
      throw UnfilteredRunRequired("a test extension adds arguments to class names, which td does not store");
    }
    TestClass& found = classes.try_emplace(identity.class_name, TestClass{identity.class_name}).first->second;
    ++found.test_count;
    // A filter on the full name must match all of it.
    const bool is_exact_name = !uses_full_name || test.full_name == identity.fixture + "." + identity.method;
    methods[found.name].add_method(identity.method, is_exact_name && is_named_after_method(test, identity));
    if (uses_full_name && identity.fixture != found.name &&
        std::ranges::find(found.selectors, identity.fixture) == found.selectors.end()) {
      found.selectors.push_back(identity.fixture);
    }
  }
  std::multiset<std::string> lower_names;
  for (const auto& entry : classes) {
    lower_names.insert(to_lower(entry.first));
  }
  std::vector<TestClass> discovered_classes;
  discovered_classes.reserve(classes.size());
  for (auto& entry : classes) {
    // A filter on a method would also match the class whose name differs only by case.
    entry.second.methods = lower_names.count(to_lower(entry.first)) == 1
                               ? methods[entry.first].get_selectable_methods()
                               : StringList();
    discovered_classes.push_back(std::move(entry.second));
  }
  return discovered_classes;
}

} // namespace td::frameworks
