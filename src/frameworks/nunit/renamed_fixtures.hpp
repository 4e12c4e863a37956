#pragma once

// An NUnit fixture can have any name, which then replaces the class's name in the full names of its tests. No
// adapter reports the class under both test runners, so it is looked up in the assembly's metadata.

#include "td/assembly/metadata.hpp"
#include "td/frameworks/test_case.hpp"

#include <set>
#include <string>
#include <vector>

namespace td::frameworks::nunit {

// A class that can build a fixture whose name is not the class's name.
struct FixtureType {
  std::string name;                           // The CLR name.
  std::string namespace_prefix;               // "Shop.Tests.", or empty for the global namespace.
  std::set<std::string, std::less<>> methods; // Including those inherited within the assembly.
  StringList constant_names;                  // Each TestFixtureAttribute.TestName.
  bool has_fixture_builder = false; // It has TestFixtureSource, or an attribute that may be a custom builder.
  bool has_external_base = false;
};

struct RenamedFixtures {
  std::vector<FixtureType> types;
  std::set<std::string> namespace_prefixes; // The namespaces of all types of the assembly.
};

// Throws Error if `metadata` is malformed.
RenamedFixtures read_renamed_fixtures(const assembly::Metadata& metadata);

} // namespace td::frameworks::nunit
