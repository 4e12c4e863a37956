#include "filter_match.hpp"

#include <algorithm>

namespace td::frameworks::nunit {

namespace {

FilterMatch evaluate_name_condition(const test_config::Filter& condition, const TestCase& test,
                                    const TestIdentity& identity, const fs::path& assembly) {
  const auto matches = [&](std::string_view name) {
    return condition.is_substring ? name.find(condition.value) != std::string_view::npos
                                  : name == condition.value;
  };
  const std::string& method = test.method.empty() ? identity.method : test.method;
  const std::string type = identity.fixture.substr(0, identity.fixture.find('('));
  const bool uses_full_name = condition.property == "FullyQualifiedName";
  StringList names{uses_full_name
                       ? test.full_name
                       : test.full_name.substr(std::min(identity.fixture.size() + 1, test.full_name.size())),
                   uses_full_name ? identity.fixture + "." + method : method,
                   uses_full_name ? assembly.string() : assembly.filename().string()};
  for (std::size_t start = 0, dot = 0; (dot = type.find('.', start)) != std::string::npos; start = dot + 1) {
    names.push_back(uses_full_name ? type.substr(0, dot) : type.substr(start, dot - start));
  }
  const std::size_t short_name_index = uses_full_name ? 0 : type.rfind('.') + 1;
  names.push_back(identity.fixture.substr(short_name_index));
  if (std::ranges::any_of(names, matches)) {
    return FilterMatch::yes;
  }
  // Discovery reports neither the suite above a parameterized, generic or renamed fixture, nor the method of
  // a test with a custom name.
  const bool has_hidden_suite = !identity.is_type || identity.naming != FixtureNaming::type ||
                                type.find('<') != std::string::npos || matches(type.substr(short_name_index));
  const bool may_be_method =
      test.method.empty() && !identity.is_method &&
      (!uses_full_name || condition.is_substring || condition.value.starts_with(identity.fixture));
  return has_hidden_suite || may_be_method ? FilterMatch::maybe : FilterMatch::no;
}

FilterMatch evaluate_condition(const test_config::Filter& condition, const TestCase& test,
                               const TestIdentity& identity, const fs::path& assembly) {
  if (condition.property == "FullyQualifiedName" || condition.property == "Name") {
    return evaluate_name_condition(condition, test, identity, assembly);
  }
  const std::string property = condition.property == "TestCategory" ? "Category" : condition.property;
  const bool has_trait = std::ranges::any_of(test.traits, [&](const auto& trait) {
    return trait.first == property &&
           (condition.is_substring ? trait.second.find(condition.value) != std::string::npos
                                   : trait.second == condition.value);
  });
  if (has_trait) {
    return FilterMatch::yes;
  }
  // Discovery omits the properties whose names start with an underscore.
  return property.starts_with('_') ? FilterMatch::maybe : FilterMatch::no;
}

} // namespace

FilterMatch evaluate_filter(const test_config::Filter& filter, const TestCase& test,
                            const TestIdentity& identity, const fs::path& assembly) {
  if (filter.kind == test_config::Filter::Kind::condition) {
    const FilterMatch match = evaluate_condition(filter, test, identity, assembly);
    if (!filter.is_negated || match == FilterMatch::maybe) {
      return match;
    }
    return match == FilterMatch::yes ? FilterMatch::no : FilterMatch::yes;
  }
  const bool is_conjunction = filter.kind == test_config::Filter::Kind::all;
  FilterMatch match = is_conjunction ? FilterMatch::yes : FilterMatch::no;
  for (const test_config::Filter& part : filter.parts) {
    const FilterMatch next = evaluate_filter(part, test, identity, assembly);
    match = is_conjunction ? std::min(match, next) : std::max(match, next);
  }
  return match;
}

bool is_explicit(const TestCase& test) {
  return std::ranges::any_of(test.traits, [](const auto& trait) { return trait.first == "Explicit"; });
}

} // namespace td::frameworks::nunit
