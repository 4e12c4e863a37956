#include "td/assembly/structure.hpp"

#include "td/assembly/signature.hpp"

namespace td::assembly {

namespace {

constexpr std::size_t k_max_nesting_depth = 100;

void visit_signature_types(const Signature& signature, const std::function<void(Token)>& visit) {
  for (const Token type : signature.types) {
    if (type.get_table() != Table::type_spec) {
      visit(type);
    }
  }
}

} // namespace

std::string_view get_type_name(const Metadata& metadata, Token type) {
  return metadata.get_string(type,
                             type.get_table() == Table::type_def ? column::type_name : column::type_ref_name);
}

std::string_view get_namespace(const Metadata& metadata, Token type) {
  return metadata.get_string(type, type.get_table() == Table::type_def ? column::type_namespace
                                                                       : column::type_ref_namespace);
}

Token get_enclosing_type(const Metadata& metadata, Token type) {
  if (type.get_table() == Table::type_ref) {
    const Token scope = metadata.get_token(type, column::type_ref_scope);
    return scope.get_table() == Table::type_ref ? scope : Token();
  }
  if ((metadata.get_number(type, column::type_flags) & flag::type_visibility) < flag::type_nested_public) {
    return {};
  }
  const Rows rows = metadata.find_rows(column::nested_class, type);
  return rows.empty() ? Token() : metadata.get_token(rows.first, column::nested_enclosing);
}

std::vector<Token> get_nesting(const Metadata& metadata, Token type) {
  std::vector<Token> types{type};
  while ((type = get_enclosing_type(metadata, type))) {
    if (types.size() == k_max_nesting_depth) {
      throw_malformed("types nest more than 100 deep");
    }
    types.push_back(type);
  }
  return types;
}

std::string get_full_name(const Metadata& metadata, Token type) {
  std::string name;
  std::string_view namespace_name;
  for (const Token level : get_nesting(metadata, type)) {
    name.insert(0, std::string(get_type_name(metadata, level)) + (name.empty() ? "" : "+"));
    namespace_name = get_namespace(metadata, level);
  }
  return namespace_name.empty() ? name : std::string(namespace_name) + "." + name;
}

Token get_generic_definition(const Metadata& metadata, Token type) {
  if (type.get_table() == Table::type_spec) {
    const Bytes blob = metadata.get_blob(type, column::type_spec_signature);
    const std::vector<Token> generic =
        blob.starts_with('\x15') ? read_type_signature(blob.substr(1)).types : std::vector<Token>();
    type = generic.empty() ? Token() : generic.front();
  }
  return type.get_table() == Table::type_def || type.get_table() == Table::type_ref ? type : Token();
}

Token get_method_definition(const Metadata& metadata, Token member) {
  return member.get_table() == Table::method_spec ? metadata.get_token(member, column::method_spec_method)
                                                  : member;
}

Token get_declaring_type(const Metadata& metadata, Token member) {
  member = get_method_definition(metadata, member);
  if (member.get_table() == Table::member_ref) {
    return get_generic_definition(metadata, metadata.get_token(member, column::member_ref_class));
  }
  return metadata.find_owner(member,
                             member.get_table() == Table::field ? column::type_fields : column::type_methods);
}

std::string_view get_member_name(const Metadata& metadata, Token member) {
  member = get_method_definition(metadata, member);
  return metadata.get_string(member, member.get_table() == Table::member_ref ? column::member_ref_name
                                     : member.get_table() == Table::field    ? column::field_name
                                                                             : column::method_name);
}

std::string_view get_system_base_name(const Metadata& metadata, Token type) {
  const Token base = metadata.get_token(type, column::type_extends);
  return base && base.get_table() == Table::type_ref && get_namespace(metadata, base) == "System"
             ? get_type_name(metadata, base)
             : "";
}

bool is_value_type(const Metadata& metadata, Token type) {
  const std::string_view base = get_system_base_name(metadata, type);
  return base == "ValueType" || base == "Enum";
}

bool is_public(const Metadata& metadata, Token type) {
  const std::uint32_t visibility = metadata.get_number(type, column::type_flags) & flag::type_visibility;
  return visibility == flag::type_public || visibility == flag::type_nested_public;
}

std::vector<Token> get_base_types(const Metadata& metadata, Token type) {
  std::vector<Token> base_types;
  if (const Token base = metadata.get_token(type, column::type_extends)) {
    base_types.push_back(base);
  }
  for (const Token row : metadata.find_rows(column::interface_impl_class, type)) {
    base_types.push_back(metadata.get_token(row, column::interface_impl_interface));
  }
  return base_types;
}

std::uint32_t get_major_version(const Metadata& metadata) {
  return metadata.get_number(Token(Table::assembly, 1), column::assembly_major_minor) & 0xFFFF;
}

std::optional<MethodBody> read_body(const Image& image, Token method) {
  const std::uint32_t address = image.get_metadata().get_number(method, column::method_rva);
  return address == 0 ? std::nullopt : std::optional(read_method_body(image.get_bytes_at(address)));
}

void for_each_type(const Metadata& metadata, Token token, const std::function<void(Token)>& visit) {
  const auto visit_signature = [&](Column signature) {
    visit_signature_types(read_signature(metadata.get_blob(token, signature)), visit);
  };
  if (!token) {
    return;
  }
  switch (token.get_table()) {
  case Table::type_def:
  case Table::type_ref:
    return visit(token);
  case Table::type_spec:
    return visit_signature_types(read_type_signature(metadata.get_blob(token, column::type_spec_signature)),
                                 visit);
  case Table::field:
  case Table::method_def:
    visit(get_declaring_type(metadata, token));
    return visit_signature(token.get_table() == Table::field ? column::field_signature
                                                             : column::method_signature);
  case Table::member_ref:
    for_each_type(metadata, metadata.get_token(token, column::member_ref_class), visit);
    return visit_signature(column::member_ref_signature);
  case Table::method_spec:
    for_each_type(metadata, get_method_definition(metadata, token), visit);
    return visit_signature(column::method_spec_instantiation);
  case Table::property:
    return visit_signature(column::property_signature);
  case Table::event:
    return for_each_type(metadata, metadata.get_token(token, column::event_type), visit);
  case Table::stand_alone_sig:
    return visit_signature(column::stand_alone_signature);
  default:
    return;
  }
}

} // namespace td::assembly
