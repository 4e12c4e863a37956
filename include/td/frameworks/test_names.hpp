#pragma once

#include "td/assembly/metadata.hpp"
#include "td/frameworks/test_case.hpp"

#include <optional>
#include <set>
#include <string>
#include <unordered_map>

namespace td::frameworks {

// The origin of the class part of a test's full name.
enum class FixtureNaming {
  type,     // The class's name, with any arguments.
  constant, // A constant in an attribute.
  computed  // Code that runs in discovery. The name can contain secrets, and can differ in each process.
};

struct TestIdentity {
  std::string class_name;
  std::string fixture; // The class as it appears in the full name: "Shop.Cart<Int32>(1)".
  std::string method;
  bool is_type = false;   // The assembly defines `class_name`. Otherwise it is the text before the last dot.
  bool is_method = false; // The assembly defines `method`. Otherwise the test may have a custom name.
  FixtureNaming naming = FixtureNaming::type;
  std::string namespace_prefix; // For a computed name: the part of `fixture` that is not computed.
};

// The names that a test assembly defines.
struct AssemblyNames {
  StringList types;              // CLR names.
  std::set<std::string> methods; // The methods of all types.
};

// Throws Error if `metadata` is malformed.
AssemblyNames read_assembly_names(const assembly::Metadata& metadata);

// Splits the full names of tests into classes and methods. Methods, arguments and custom names can all
// contain dots, so it looks up prefixes among the types of the assembly.
class TestNameResolver {
public:
  explicit TestNameResolver(AssemblyNames names = {});
  TestNameResolver(const TestNameResolver&) = delete;
  TestNameResolver& operator=(const TestNameResolver&) = delete;
  virtual ~TestNameResolver() = default;

  virtual TestIdentity resolve_name(std::string_view full_name) const;

protected:
  // Returns the method's name in `suffix`, which is the part of a full name after the class.
  virtual std::string parse_method_name(std::string_view suffix) const;

  // `dot` is the index in `full_name` of the dot before the method.
  TestIdentity make_identity(std::string_view full_name, std::size_t dot, const std::string& class_name,
                             bool is_type) const;

private:
  std::optional<TestIdentity> find_by_type_name(std::string_view full_name) const;

  // Maps each type's name, with and without `N, to its CLR name and the expected number of type arguments.
  std::unordered_multimap<std::string, std::pair<std::string, int>> m_types;
  std::set<std::string> m_methods;
};

} // namespace td::frameworks
