#include "test_metadata.hpp"

#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>
#include <array>

namespace td::frameworks {

namespace column = assembly::column;
using assembly::Token;

std::vector<Attribute> read_attributes(const assembly::Metadata& metadata, Token owner) {
  std::vector<Attribute> attributes;
  for (const Token row : metadata.find_rows(column::attribute_parent, owner)) {
    const Token type = get_declaring_type(metadata, metadata.get_token(row, column::attribute_constructor));
    attributes.push_back(
        {type ? get_full_name(metadata, type) : "", metadata.get_blob(row, column::attribute_value)});
  }
  return attributes;
}

bool is_platform_type(std::string_view type) {
  return type.starts_with("System.") || type.starts_with("Microsoft.FSharp.") ||
         type.starts_with("Microsoft.VisualBasic.");
}

bool has_only_builtin_types(const assembly::Metadata& metadata, assembly::Bytes signature) {
  // ELEMENT_TYPE_OBJECT, ELEMENT_TYPE_VAR and ELEMENT_TYPE_MVAR.
  constexpr std::string_view k_open_element_types = "\x1C\x13\x1E";
  static constexpr std::array k_names{
      "BigInteger", "DateOnly", "DateTime", "DateTimeOffset", "Decimal", "Guid", "IEnumerable`1", "List`1",
      "Nullable`1", "Task",     "TimeOnly", "TimeSpan",       "Type",    "Uri",  "ValueTask",     "Version"};
  const auto is_builtin_type = [&](Token type) {
    if (type.get_table() == assembly::Table::type_def) {
      return get_system_base_name(metadata, type) == "Enum";
    }
    return type.get_table() == assembly::Table::type_ref && is_platform_type(get_full_name(metadata, type)) &&
           std::ranges::find(k_names, get_type_name(metadata, type)) != k_names.end();
  };
  const assembly::Signature parsed = assembly::read_signature(signature);
  return parsed.skeleton.find_first_of(k_open_element_types) == std::string::npos &&
         std::ranges::all_of(parsed.types, is_builtin_type);
}

TypeHierarchy read_hierarchy(const assembly::Metadata& metadata, Token type) {
  constexpr std::size_t k_max_depth = 100;
  TypeHierarchy hierarchy;
  while (type && type.get_table() == assembly::Table::type_def) {
    if (hierarchy.types.size() == k_max_depth) {
      assembly::throw_malformed("a type has more than 100 base types");
    }
    hierarchy.types.push_back(type);
    const Token base = metadata.get_token(type, column::type_extends);
    type = base ? get_generic_definition(metadata, base) : Token();
  }
  hierarchy.has_external_base = type && !is_platform_type(get_full_name(metadata, type));
  return hierarchy;
}

} // namespace td::frameworks
