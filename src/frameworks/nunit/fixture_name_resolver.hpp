#pragma once

#include "renamed_fixtures.hpp"
#include "td/frameworks/test_names.hpp"

#include <optional>

namespace td::frameworks::nunit {

// Also resolves the names of tests in renamed fixtures.
class FixtureNameResolver final : public TestNameResolver {
public:
  FixtureNameResolver(AssemblyNames names, RenamedFixtures renamed_fixtures)
      : TestNameResolver(std::move(names)), m_renamed_fixtures(std::move(renamed_fixtures)) {}

  TestIdentity resolve_name(std::string_view full_name) const override;

private:
  // Returns the type that has the fixture's constant name, if exactly one has.
  std::optional<TestIdentity> find_by_constant_name(std::string_view full_name) const;
  // Replaces the class name of `identity`, which is a computed fixture name, with one that is safe to store.
  TestIdentity resolve_computed_name(TestIdentity identity, std::string_view full_name) const;

  RenamedFixtures m_renamed_fixtures;
};

} // namespace td::frameworks::nunit
