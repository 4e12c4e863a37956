#include "td/fingerprint/declaration_hasher.hpp"

#include "td/fingerprint/framework_types.hpp"
#include "td/fingerprint/required_assemblies.hpp"

#include <algorithm>

namespace td::fingerprint {

namespace {

bool is_constructor(std::string_view name) {
  return name == ".ctor" || name == ".cctor";
}

// The runtime and any library may call these methods without a logged event.
bool is_object_override(std::string_view name) {
  return name == "ToString" || name == "Equals" || name == "GetHashCode" || name == "Finalize";
}

// `member` is an element of any MemberList.
std::string_view get_reflected_name(const Metadata& metadata, Token member) {
  switch (member.get_table()) {
  case Table::type_def:
    return get_type_name(metadata, member);
  case Table::property:
    return metadata.get_string(member, column::property_name);
  case Table::event:
    return metadata.get_string(member, column::event_name);
  default:
    return get_member_name(metadata, member);
  }
}

} // namespace

void DeclarationHasher::add_constant_and_marshalling(Hasher& hasher, Token parent) const {
  for (const Token row : m_metadata.find_rows(column::constant_parent, parent)) {
    hasher.add(m_metadata.get_number(row, column::constant_type))
        .add(m_metadata.get_blob(row, column::constant_value));
  }
  if (parent.get_table() != Table::property) {
    for (const Token row : m_metadata.find_rows(column::marshal_parent, parent)) {
      hasher.add(m_metadata.get_blob(row, column::marshal_type));
    }
  }
}

Bytes DeclarationHasher::find_nullable_context(Token type_or_method) const {
  const bool is_method = type_or_method.get_table() == Table::method_def;
  std::vector<Token> scopes =
      get_nesting(m_metadata, is_method ? get_declaring_type(m_metadata, type_or_method) : type_or_method);
  if (is_method) {
    scopes.insert(scopes.begin(), type_or_method);
  }
  for (const Token scope : scopes) {
    for (const Token attribute : m_metadata.find_rows(column::attribute_parent, scope)) {
      if (get_attribute_name(m_metadata, attribute) == "NullableContextAttribute") {
        return m_metadata.get_blob(attribute, column::attribute_value);
      }
    }
  }
  return {};
}

Hash DeclarationHasher::hash_generic_parameters(Token owner, Annotations annotations) {
  Hasher hasher;
  for (const Token parameter : m_metadata.find_rows(column::generic_param_owner, owner)) {
    hasher.add(m_metadata.get_number(parameter, column::generic_param_flags))
        .add(m_metadata.get_string(parameter, column::generic_param_name))
        .add(m_attributes.hash_attributes(parameter, annotations));
    for (const Token constraint : m_metadata.find_rows(column::constraint_owner, parameter)) {
      hasher.add(m_tokens.hash_token(m_metadata.get_token(constraint, column::constraint_type)));
    }
  }
  return hasher.finish();
}

Hash DeclarationHasher::hash_method(Token method, Annotations annotations) {
  Hasher hasher;
  hasher.add(m_tokens.get_method_key(method))
      .add(m_metadata.get_number(method, column::method_flags))
      .add(m_metadata.get_number(method, column::method_impl_flags))
      .add(m_tokens.hash_signature(m_metadata.get_blob(method, column::method_signature)))
      .add(hash_generic_parameters(method, annotations))
      .add(m_attributes.hash_attributes(method, annotations));
  if (annotations == Annotations::counted) {
    hasher.add(find_nullable_context(method));
  }
  for (const Token parameter : m_metadata.get_list(method, column::method_params)) {
    const std::uint32_t flags = m_metadata.get_number(parameter, column::param_flags);
    const std::string_view name = m_metadata.get_string(parameter, column::param_name);
    const Hash attributes = m_attributes.hash_attributes(parameter, annotations);
    // The return value has a row only if it has flags or attributes.
    if (flags != 0 || !name.empty() || attributes != 0) {
      hasher.add(m_metadata.get_number(parameter, column::param_sequence))
          .add(flags)
          .add(name)
          .add(attributes);
    }
    if (flags != 0) {
      add_constant_and_marshalling(hasher, parameter);
    }
  }
  for (const Token import : m_metadata.find_rows(column::impl_map_member, method)) {
    hasher.add(m_metadata.get_number(import, column::impl_map_flags))
        .add(m_metadata.get_string(import, column::impl_map_name))
        .add(m_tokens.hash_token(m_metadata.get_token(import, column::impl_map_scope)));
  }
  return hasher.finish();
}

Hash DeclarationHasher::hash_member(Token member, Annotations annotations) {
  if (member.get_table() == Table::method_def) {
    return hash_method(member, annotations);
  }
  if (member.get_table() == Table::type_def) {
    return m_tokens.get_type_key(member);
  }
  Hasher hasher;
  hasher.add(m_attributes.hash_attributes(member, annotations));
  if (member.get_table() == Table::field) {
    hasher.add(m_tokens.hash_token(member)).add(m_metadata.get_number(member, column::field_flags));
    for (const Token row : m_metadata.find_rows(column::field_layout_field, member)) {
      hasher.add(m_metadata.get_number(row, column::field_layout_offset));
    }
    add_constant_and_marshalling(hasher, member);
    return hasher.finish();
  }
  if (member.get_table() == Table::property) {
    hasher.add(m_metadata.get_number(member, column::property_flags))
        .add(m_metadata.get_string(member, column::property_name))
        .add(m_tokens.hash_signature(m_metadata.get_blob(member, column::property_signature)));
    add_constant_and_marshalling(hasher, member);
  } else {
    hasher.add(m_metadata.get_number(member, column::event_flags))
        .add(m_metadata.get_string(member, column::event_name))
        .add(m_tokens.hash_token(m_metadata.get_token(member, column::event_type)));
  }
  for (const Token row : m_metadata.find_rows(column::semantics_association, member)) {
    hasher.add(m_metadata.get_number(row, column::semantics_kind))
        .add(hash_method(m_metadata.get_token(row, column::semantics_method), annotations));
  }
  return hasher.finish();
}

std::vector<Token> DeclarationHasher::list_layout_fields(Token type) const {
  const bool has_layout = is_value_type(m_metadata, type) ||
                          (m_metadata.get_number(type, column::type_flags) & flag::type_layout) != 0;
  std::vector<Token> fields;
  for (const Token field : has_layout ? m_metadata.get_list(type, column::type_fields) : assembly::Rows()) {
    if ((m_metadata.get_number(field, column::field_flags) & flag::member_static) == 0) {
      fields.push_back(field);
    }
  }
  return fields;
}

Hash DeclarationHasher::hash_type_layout(Token type) {
  Hasher hasher;
  hasher.add(m_metadata.get_number(type, column::type_flags))
      .add(hash_generic_parameters(type, Annotations::ignored))
      .add(m_attributes.hash_attributes(type, Annotations::ignored));
  for (const Token parent : get_base_types(m_metadata, type)) {
    hasher.add(m_tokens.hash_token(parent));
  }
  for (const Token row : m_metadata.find_rows(column::class_layout_parent, type)) {
    hasher.add(m_metadata.get_number(row, column::class_layout_packing))
        .add(m_metadata.get_number(row, column::class_layout_size));
  }
  for (const Token field : list_layout_fields(type)) {
    hasher.add(hash_member(field, Annotations::ignored));
  }
  for (const Token property : list_members(type, {MemberKind::properties, true})) {
    if (is_injected_property(m_frameworks, m_metadata, property)) {
      hasher.add(hash_member(property, Annotations::ignored));
    }
  }
  // Hashes the methods that the runtime calls implicitly, and the constructor that Activator and new() look
  // up.
  const bool is_before_field_init =
      (m_metadata.get_number(type, column::type_flags) & flag::type_before_field_init) != 0;
  Hash methods = 0;
  for (const Token row : m_metadata.get_list(type, column::type_methods)) {
    const std::string_view name = get_member_name(m_metadata, row);
    const std::uint32_t flags = m_metadata.get_number(row, column::method_flags);
    if (((name == ".ctor" || (name == ".cctor" && !is_before_field_init)) &&
         assembly::count_parameters(m_metadata.get_blob(row, column::method_signature)) == 0) ||
        (is_object_override(name) && (flags & flag::method_virtual) != 0)) {
      methods +=
          Hasher().add(m_tokens.get_method_key(row)).add(flags).finish(); // A sum is independent of order.
    }
  }
  return hasher.add(methods).finish() + hash_field_assemblies(m_tokens, m_metadata, type);
}

Hash DeclarationHasher::hash_statics(Token type) {
  Hasher hasher;
  for (const Token method : m_metadata.get_list(type, column::type_methods)) {
    if (get_member_name(m_metadata, method) == ".cctor") {
      hasher.add(m_metadata.get_number(method, column::method_flags));
    }
  }
  for (const Token field : m_metadata.get_list(type, column::type_fields)) {
    for (const Token attribute : m_metadata.find_rows(column::attribute_parent, field)) {
      const std::string_view name = get_attribute_name(m_metadata, attribute);
      if (name == "ThreadStaticAttribute" || name == "FixedAddressValueTypeAttribute") {
        hasher.add(hash_member(field, Annotations::ignored));
      }
    }
  }
  return hasher.finish();
}

bool DeclarationHasher::is_visible(Token member) const {
  switch (member.get_table()) {
  case Table::type_def:
    return is_public(m_metadata, member);
  case Table::field:
  case Table::method_def:
    return (m_metadata.get_number(member, member.get_table() == Table::field ? column::field_flags
                                                                             : column::method_flags) &
            flag::member_access) == flag::member_public;
  default:
    for (const Token row : m_metadata.find_rows(column::semantics_association, member)) {
      if (is_visible(m_metadata.get_token(row, column::semantics_method))) {
        return true;
      }
    }
    return false;
  }
}

const DeclarationHasher::MemberRows& DeclarationHasher::get_member_rows() {
  if (!m_member_rows) {
    MemberRows member_rows;
    const auto add_rows = [&](assembly::Column owner, MemberKind kind, auto get_rows) {
      for (const Token row : m_metadata.get_rows(owner.table)) {
        member_rows.emplace(std::pair(m_metadata.get_token(row, owner), kind), get_rows(row));
      }
    };
    add_rows(column::property_map_parent, MemberKind::properties,
             [&](Token row) { return m_metadata.get_list(row, column::property_map_properties); });
    add_rows(column::event_map_parent, MemberKind::events,
             [&](Token row) { return m_metadata.get_list(row, column::event_map_events); });
    add_rows(column::nested_enclosing, MemberKind::nested_types,
             [&](Token row) { return assembly::Rows{m_metadata.get_token(row, column::nested_class), 1}; });
    m_member_rows = std::move(member_rows);
  }
  return *m_member_rows;
}

std::vector<Token> DeclarationHasher::list_members(Token type, MemberList list) {
  std::vector<Token> members;
  const auto add_rows_if = [&](assembly::Rows rows, auto is_included) {
    for (const Token row : rows) {
      if (is_included(row) && (list.includes_non_public || is_visible(row))) {
        members.push_back(row);
      }
    }
  };
  switch (list.kind) {
  case MemberKind::methods:
  case MemberKind::constructors:
    add_rows_if(m_metadata.get_list(type, column::type_methods), [&](Token row) {
      return !m_tokens.is_numbered(row) &&
             is_constructor(get_member_name(m_metadata, row)) == (list.kind == MemberKind::constructors);
    });
    break;
  case MemberKind::fields:
    add_rows_if(m_metadata.get_list(type, column::type_fields),
                [&](Token row) { return !m_tokens.is_numbered(row); });
    break;
  default:
    for (auto [entry, end] = get_member_rows().equal_range({type, list.kind}); entry != end; ++entry) {
      add_rows_if(entry->second, [&](Token row) {
        return row.get_table() != Table::type_def || !m_tokens.is_generated(row);
      });
    }
  }
  return members;
}

std::vector<Token> DeclarationHasher::find_members(Token type, const MembersDetail& query) {
  std::vector<Token> members = list_members(type, query.list);
  std::erase_if(members,
                [&](Token member) { return !query.matches_name(get_reflected_name(m_metadata, member)); });
  return members;
}

std::set<std::string_view> DeclarationHasher::find_nested_type_assemblies(Token type) {
  return find_type_assemblies(m_metadata, list_members(type, {MemberKind::nested_types, true}));
}

Hash DeclarationHasher::hash_members(Token type, const MembersDetail& query) {
  Hasher hasher;
  const MemberList list = query.list;
  if (list.kind == MemberKind::nested_types && !query.name.empty()) {
    for (const std::string_view assembly_name : find_nested_type_assemblies(type)) {
      hasher.add(assembly_name);
    }
  }
  // A non-public property or event removes the inherited public one with its name from the public list. An
  // explicit interface implementation has a qualified name, and hides nothing.
  if (!list.includes_non_public && (list.kind == MemberKind::properties || list.kind == MemberKind::events) &&
      get_system_base_name(m_metadata, type) != "Object" && !is_value_type(m_metadata, type)) {
    for (const Token row : find_members(type, {{list.kind, true}, query.name, query.ignores_case})) {
      if (!is_visible(row) && get_reflected_name(m_metadata, row).find('.') == std::string_view::npos) {
        hasher.add(hash_member(row, Annotations::ignored));
      }
    }
  }
  const std::vector<Token> rows = find_members(type, query);
  for (const Token row : rows) {
    hasher.add(hash_member(row, Annotations::counted));
  }
  if (!rows.empty() && (list.kind == MemberKind::properties || list.kind == MemberKind::fields ||
                        list.kind == MemberKind::events)) {
    hasher.add(find_nullable_context(type)).add(m_attributes.hash_attributes(type, Annotations::counted));
  }
  return hasher.finish();
}

std::vector<std::string_view> DeclarationHasher::list_slot_names(Token method) const {
  std::vector<std::string_view> slot_names;
  if ((m_metadata.get_number(method, column::method_flags) & flag::method_virtual) != 0) {
    slot_names.push_back(get_member_name(m_metadata, method));
  }
  for (const Token row :
       m_metadata.find_rows(column::method_impl_class, get_declaring_type(m_metadata, method))) {
    if (m_metadata.get_token(row, column::method_impl_body) == method) {
      slot_names.push_back(
          get_member_name(m_metadata, m_metadata.get_token(row, column::method_impl_declaration)));
    }
  }
  return slot_names;
}

Hash DeclarationHasher::hash_virtual_methods(Token type, std::string_view name) {
  Hash sum = 1;
  for (const Token row : m_metadata.get_list(type, column::type_methods)) {
    if ((m_metadata.get_number(row, column::method_flags) & flag::method_virtual) != 0 &&
        (name.empty() || get_member_name(m_metadata, row) == name)) {
      sum += hash_method(row, Annotations::ignored);
    }
  }
  for (const Token row : m_metadata.find_rows(column::method_impl_class, type)) {
    const Token declaration = m_metadata.get_token(row, column::method_impl_declaration);
    if (name.empty() || get_member_name(m_metadata, declaration) == name) {
      sum += Hasher()
                 .add(m_tokens.hash_token(declaration))
                 .add(m_tokens.hash_token(m_metadata.get_token(row, column::method_impl_body)))
                 .finish();
    }
  }
  return sum;
}

} // namespace td::fingerprint
