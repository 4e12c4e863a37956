#include "test_case_index.hpp"

#include "td/base/text.hpp"

#include <algorithm>

namespace td::frameworks {

bool matches_filter(const test_config::Filter& filter, const TestCase& test, const TestIdentity& identity) {
  const auto matches_part = [&](const test_config::Filter& part) {
    return matches_filter(part, test, identity);
  };
  if (filter.kind != test_config::Filter::Kind::condition) {
    return filter.kind == test_config::Filter::Kind::all ? std::ranges::all_of(filter.parts, matches_part)
                                                         : std::ranges::any_of(filter.parts, matches_part);
  }
  auto values = test.traits;
  values.insert({{"FullyQualifiedName", test.full_name},
                 {"DisplayName", test.display_name},
                 {"ClassName", identity.fixture}});
  const std::string expected = to_lower(filter.value);
  return filter.is_negated != std::ranges::any_of(values, [&](const auto& entry) {
           const std::string value = to_lower(entry.second);
           return equals_ignoring_case(entry.first, filter.property) &&
                  (filter.is_substring ? value.find(expected) != std::string::npos : value == expected);
         });
}

bool matches_all_tests(const test_config::Filter& filter, const std::vector<ResolvedTest>& tests) {
  return std::ranges::all_of(tests, [&](const ResolvedTest& test) {
    return matches_filter(filter, *test.test_case, test.identity);
  });
}

TestCaseIndex::TestCaseIndex(const std::vector<TestCase>& discovered_tests,
                             const TestNameResolver& resolver) {
  for (const TestCase& test : discovered_tests) {
    const TestIdentity identity = resolver.resolve_name(test.full_name);
    m_classes[identity.class_name].push_back({&test, identity});
  }
}

std::optional<Json> TestCaseIndex::make_test_cases(const Selection& selection,
                                                   const Converter& convert) const {
  Json test_cases = Json::array();
  for (const TestClass& selected_class : selection.classes) {
    const auto found = m_classes.find(selected_class.name);
    std::vector<ResolvedTest> tests = found == m_classes.end() ? std::vector<ResolvedTest>() : found->second;
    std::erase_if(tests, [&](const ResolvedTest& test) {
      return !is_method_selected(selected_class, test.identity.method);
    });
    if (tests.empty() || !convert(selected_class, tests, test_cases)) {
      return std::nullopt;
    }
  }
  return test_cases;
}

} // namespace td::frameworks
