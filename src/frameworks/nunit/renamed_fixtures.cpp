#include "renamed_fixtures.hpp"

#include "common/test_metadata.hpp"
#include "td/assembly/structure.hpp"

namespace td::frameworks::nunit {

namespace {

namespace column = assembly::column;
using assembly::Token;

constexpr char k_null_string = '\xFF';

// Returns the named argument TestName of the attribute blob `value` (ECMA-335 II.23.3), or "". The fixed
// arguments before it are not parsed, since the size of an enum is defined in another assembly.
std::string read_test_name(assembly::Bytes value) {
  constexpr std::string_view k_string_property = "\x54\x0E\x08TestName";
  const std::size_t offset = value.rfind(k_string_property);
  if (offset == std::string_view::npos) {
    return "";
  }
  const assembly::Bytes rest = value.substr(offset + k_string_property.size());
  return rest.starts_with(k_null_string) ? "" : std::string(assembly::Cursor(rest).read_blob());
}

bool is_instantiable(const assembly::Metadata& metadata, Token type) {
  constexpr std::uint32_t k_abstract = 0x80;
  constexpr std::uint32_t k_sealed = 0x100;
  // A static class is both, and can be a fixture.
  return (metadata.get_number(type, column::type_flags) & (k_abstract | k_sealed)) != k_abstract;
}

// Returns true if the TestFixtureSource attribute with the blob `value` names a member of `type` whose
// declared type cannot contain a TestFixtureData, and so cannot set a name.
bool has_plain_source(const assembly::Metadata& metadata, Token type, assembly::Bytes value) {
  constexpr std::size_t k_prolog_size = 2;
  if (value.size() <= k_prolog_size || value[k_prolog_size] == k_null_string) {
    return false;
  }
  // If the first argument is a type, its name matches no member.
  const std::string source_name(assembly::Cursor(value, k_prolog_size).read_blob());
  for (const Token field : metadata.get_list(type, column::type_fields)) {
    if (get_member_name(metadata, field) == source_name) {
      return has_only_builtin_types(metadata, metadata.get_blob(field, column::field_signature));
    }
  }
  for (const Token method : metadata.get_list(type, column::type_methods)) {
    if (const std::string_view name = get_member_name(metadata, method);
        name == source_name || name == "get_" + source_name) {
      return has_only_builtin_types(metadata, metadata.get_blob(method, column::method_signature));
    }
  }
  return false;
}

void read_fixture_attributes(const assembly::Metadata& metadata, Token type, FixtureType& fixture) {
  for (const Attribute& attribute : read_attributes(metadata, type)) {
    if (attribute.type.starts_with("NUnit.Framework.TestFixtureSource")) {
      fixture.has_fixture_builder =
          fixture.has_fixture_builder || !has_plain_source(metadata, type, attribute.value);
    } else if (attribute.type.starts_with("NUnit.Framework.TestFixture")) {
      if (std::string name = read_test_name(attribute.value); !name.empty()) {
        fixture.constant_names.push_back(std::move(name));
      }
    } else if (!attribute.type.starts_with("NUnit.Framework.") && !is_platform_type(attribute.type)) {
      fixture.has_fixture_builder = true;
    }
  }
}

} // namespace

RenamedFixtures read_renamed_fixtures(const assembly::Metadata& metadata) {
  RenamedFixtures fixtures;
  for (const Token type : metadata.get_rows(assembly::Table::type_def)) {
    const std::string namespace_name(get_namespace(metadata, get_nesting(metadata, type).back()));
    const TypeHierarchy hierarchy = read_hierarchy(metadata, type);
    FixtureType fixture{.name = get_full_name(metadata, type),
                        .namespace_prefix = namespace_name.empty() ? "" : namespace_name + ".",
                        .has_external_base = hierarchy.has_external_base};
    fixtures.namespace_prefixes.insert(fixture.namespace_prefix);
    for (const Token ancestor : hierarchy.types) {
      read_fixture_attributes(metadata, ancestor, fixture);
    }
    const bool can_be_renamed =
        fixture.has_fixture_builder || fixture.has_external_base || !fixture.constant_names.empty();
    if (!can_be_renamed || !is_instantiable(metadata, type)) {
      continue;
    }
    for (const Token ancestor : hierarchy.types) {
      for (const Token method : metadata.get_list(ancestor, column::type_methods)) {
        fixture.methods.emplace(metadata.get_string(method, column::method_name));
      }
    }
    fixtures.types.push_back(std::move(fixture));
  }
  return fixtures;
}

} // namespace td::frameworks::nunit
