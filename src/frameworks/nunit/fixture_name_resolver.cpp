#include "fixture_name_resolver.hpp"

#include "td/frameworks/test_case.hpp"

#include <algorithm>

namespace td::frameworks::nunit {

namespace {

// A test with a custom name does not show its method, and so can be in any type.
bool may_have_test(const FixtureType& type, const TestIdentity& identity) {
  return !identity.is_method || type.has_external_base || type.methods.contains(identity.method);
}

} // namespace

TestIdentity FixtureNameResolver::resolve_name(std::string_view full_name) const {
  if (std::optional<TestIdentity> identity = find_by_constant_name(full_name)) {
    return *identity;
  }
  const TestIdentity identity = TestNameResolver::resolve_name(full_name);
  return identity.is_type ? identity : resolve_computed_name(identity, full_name);
}

std::optional<TestIdentity> FixtureNameResolver::find_by_constant_name(std::string_view full_name) const {
  std::vector<TestIdentity> matches;
  for (const FixtureType& type : m_renamed_fixtures.types) {
    for (const std::string& name : type.constant_names) {
      const std::string prefix = type.namespace_prefix + name + ".";
      if (!full_name.starts_with(prefix)) {
        continue;
      }
      TestIdentity identity = make_identity(full_name, prefix.size() - 1, type.name, true);
      identity.naming = FixtureNaming::constant;
      if (may_have_test(type, identity)) {
        matches.push_back(std::move(identity));
      }
    }
  }
  // The name "v1" is a prefix of the name "v1.1", and leaves no method.
  if (std::ranges::any_of(matches, &TestIdentity::is_method)) {
    std::erase_if(matches, [](const TestIdentity& match) { return !match.is_method; });
  }
  const auto is_same_type = [&](const TestIdentity& match) {
    return match.class_name == matches.front().class_name;
  };
  return !matches.empty() && std::ranges::all_of(matches, is_same_type) ? std::optional(matches.front())
                                                                        : std::nullopt;
}

TestIdentity FixtureNameResolver::resolve_computed_name(TestIdentity identity,
                                                        std::string_view full_name) const {
  identity.naming = FixtureNaming::computed;
  // The prefixes of `full_name` are sorted by length, so the last match is the longest.
  for (const std::string& prefix : m_renamed_fixtures.namespace_prefixes) {
    identity.namespace_prefix = full_name.starts_with(prefix) ? prefix : identity.namespace_prefix;
  }
  StringList declaring_types;
  StringList inheriting_types;
  for (const FixtureType& type : m_renamed_fixtures.types) {
    if (type.namespace_prefix == identity.namespace_prefix && may_have_test(type, identity)) {
      const bool has_constant_name = std::ranges::any_of(type.constant_names, [&](const std::string& name) {
        return full_name.starts_with(type.namespace_prefix + name + ".");
      });
      if (type.has_fixture_builder || has_constant_name) {
        declaring_types.push_back(type.name);
      } else if (type.has_external_base) {
        inheriting_types.push_back(type.name);
      }
    }
  }
  const StringList& candidates = declaring_types.empty() ? inheriting_types : declaring_types;
  identity.is_type = candidates.size() == 1;
  identity.class_name =
      identity.is_type ? candidates.front() : identity.namespace_prefix + "<renamed fixtures>";
  return identity;
}

} // namespace td::frameworks::nunit
