#include "td/fingerprint/required_assemblies.hpp"

#include <algorithm>
#include <set>

namespace td::fingerprint {

namespace {

// The assemblies that every runtime has. An omission here only selects more tests.
constexpr std::string_view k_runtime_assemblies[] = {"mscorlib",
                                                     "netstandard",
                                                     "System.Collections",
                                                     "System.Collections.Concurrent",
                                                     "System.Console",
                                                     "System.Linq",
                                                     "System.Linq.Expressions",
                                                     "System.Memory",
                                                     "System.Runtime",
                                                     "System.Text.RegularExpressions",
                                                     "System.Threading"};

constexpr std::uint32_t k_explicit_layout = 0x10;
// The element types from boolean up to this one contain no reference.
constexpr std::uint8_t k_last_primitive_type = 0x0D;

// Returns the fields of `type` whose types its layout loads: structs, but not classes.
std::vector<Token> list_struct_fields(const Metadata& metadata, Token type) {
  constexpr std::uint8_t k_class = 0x12;
  constexpr std::uint8_t k_generic_instance = 0x15;
  constexpr std::uint8_t k_vector = 0x1D;
  std::vector<Token> fields;
  for (const Token field : metadata.get_list(type, column::type_fields)) {
    assembly::Cursor signature(metadata.get_blob(field, column::field_signature), 1);
    const std::uint8_t first = signature.read_u8();
    const std::uint8_t element = first == k_generic_instance ? signature.read_u8() : first;
    if (element > k_last_primitive_type && element != k_class && element != k_vector) {
      fields.push_back(field);
    }
  }
  return fields;
}

// Returns the AssemblyRef rows that loading the tokens in `pending` requires. The types in `loaded` are
// skipped.
std::set<Token> find_assembly_references(const Metadata& metadata, std::vector<Token> pending,
                                         std::set<Token> loaded) {
  std::set<Token> visited;
  std::set<Token> required;
  const auto visit = [&](Token type) {
    if (!loaded.insert(type).second) {
      return;
    }
    if (type.get_table() == Table::type_def) {
      std::ranges::copy(get_base_types(metadata, type), std::back_inserter(pending));
      std::ranges::copy(list_struct_fields(metadata, type), std::back_inserter(pending));
    } else {
      required.insert(metadata.get_token(get_nesting(metadata, type).back(), column::type_ref_scope));
    }
  };
  while (!pending.empty()) {
    const Token token = pending.back();
    pending.pop_back();
    if (visited.insert(token).second) {
      for_each_type(metadata, token, visit);
    }
  }
  std::erase_if(required, [&](Token scope) {
    return scope.get_table() != Table::assembly_ref ||
           std::ranges::count(k_runtime_assemblies, metadata.get_string(scope, column::assembly_ref_name)) >
               0;
  });
  return required;
}

Hash hash_references(TokenHasher& tokens, const std::set<Token>& references) {
  Hash sum = 0;
  for (const Token reference : references) {
    sum += tokens.hash_token(reference);
  }
  return sum;
}

std::set<std::string_view> get_reference_names(const Metadata& metadata, const std::set<Token>& references) {
  std::set<std::string_view> names;
  for (const Token reference : references) {
    names.insert(metadata.get_string(reference, column::assembly_ref_name));
  }
  return names;
}

} // namespace

Hash hash_required_assemblies(TokenHasher& tokens, const Metadata& metadata,
                              const assembly::MethodBody& body) {
  return hash_references(tokens, find_assembly_references(metadata, assembly::list_tokens(body), {}));
}

Hash hash_field_assemblies(TokenHasher& tokens, const Metadata& metadata, Token type) {
  return hash_references(tokens,
                         find_assembly_references(metadata, list_struct_fields(metadata, type), {type}));
}

std::set<std::string_view> find_required_assemblies(const Metadata& metadata,
                                                    const assembly::MethodBody& body) {
  return get_reference_names(metadata, find_assembly_references(metadata, assembly::list_tokens(body), {}));
}

std::set<std::string_view> find_field_assemblies(const Metadata& metadata, Token type) {
  return get_reference_names(metadata,
                             find_assembly_references(metadata, list_struct_fields(metadata, type), {type}));
}

std::set<std::string_view> find_type_assemblies(const Metadata& metadata, std::vector<Token> types) {
  return get_reference_names(metadata, find_assembly_references(metadata, std::move(types), {}));
}

bool has_unverified_layout(const Metadata& metadata, Token type) {
  if ((metadata.get_number(type, column::type_flags) & flag::type_layout) != k_explicit_layout) {
    return false;
  }
  for (const Token field : metadata.get_list(type, column::type_fields)) {
    if (assembly::Cursor(metadata.get_blob(field, column::field_signature), 1).read_u8() >
        k_last_primitive_type) {
      return true; // A reference may overlap another field.
    }
  }
  return !metadata.find_rows(column::generic_param_owner, type).empty();
}

} // namespace td::fingerprint
