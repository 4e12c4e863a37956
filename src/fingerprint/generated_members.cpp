#include "td/fingerprint/generated_members.hpp"

#include "generated_names.hpp"
#include "td/assembly/data_flow.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>

namespace td::fingerprint {

namespace {

Hash compute_category(AssemblyFingerprint& assembly, Token member) {
  const Metadata& metadata = assembly.get_metadata();
  Hasher hasher;
  if (member.get_table() == Table::method_def) {
    hasher.add(metadata.get_number(member, column::method_flags))
        .add(metadata.get_number(member, column::method_impl_flags))
        .add(assembly::read_call_signature(metadata, member).returns_value ? 1 : 0);
  } else if (member.get_table() == Table::field || member.get_table() == Table::type_def) {
    hasher.add(metadata.get_number(member, member.get_table() == Table::field ? column::field_flags
                                                                              : column::type_flags));
  }
  for (const Token attribute : metadata.find_rows(column::attribute_parent, member)) {
    if (const std::string_view name = get_attribute_name(metadata, attribute);
        !name.starts_with("Nullable")) {
      hasher.add(name);
    }
  }
  return hasher.finish();
}

Hash compute_identity(AssemblyFingerprint& assembly, Token member) {
  const Metadata& metadata = assembly.get_metadata();
  switch (member.get_table()) {
  case Table::type_def:
    return Hasher()
        .add(generated::remove_digits(get_full_name(metadata, member)))
        .add(assembly.get_declaration_hasher().hash_type_layout(member))
        .finish();
  case Table::method_def:
    return assembly.get_declaration_hasher().hash_method(member, Annotations::counted);
  case Table::field:
    return assembly.get_token_hasher().hash_token(member);
  default:
    return 0;
  }
}

std::vector<Token> list_generated_members(AssemblyFingerprint& assembly, Token type, MemberList list) {
  const bool is_generated = assembly.get_token_hasher().is_generated(type);
  if (list.kind == MemberKind::nested_types) {
    return is_generated ? std::vector{type} : std::vector<Token>();
  }
  std::vector<Token> members =
      is_generated ? assembly.get_declaration_hasher().list_members(type, list) : std::vector<Token>();
  if (list.kind == MemberKind::methods || list.kind == MemberKind::fields) {
    for (const Token row : assembly.get_metadata().get_list(
             type, list.kind == MemberKind::methods ? column::type_methods : column::type_fields)) {
      if (assembly.get_token_hasher().is_numbered(row) &&
          (list.includes_non_public || list.kind == MemberKind::fields)) {
        members.push_back(row);
      }
    }
  }
  return members;
}

} // namespace

bool may_match_generated_member(const MembersDetail& query) {
  const MemberKind kind = query.list.kind;
  // Each name in generated_names.hpp contains '<', '$' or '@', and a prefix ends in '*'.
  const bool may_match_name = query.name.empty() || query.name.find_first_of("<$@*") != std::string::npos;
  return may_match_name && query.list.includes_non_public &&
         (kind == MemberKind::methods || kind == MemberKind::fields || kind == MemberKind::nested_types);
}

Token find_user_type(AssemblyFingerprint& assembly, Token type) {
  const std::vector<Token> nesting = get_nesting(assembly.get_metadata(), type);
  const auto found = std::ranges::find_if(
      nesting, [&](Token level) { return !assembly.get_token_hasher().is_generated(level); });
  return found == nesting.end() ? Token() : *found;
}

Hash compute_generated_checksum(AssemblyFingerprint& assembly, const Dependency& dependency) {
  const auto query = GeneratedMembersDetail::decode(dependency.detail);
  const Metadata& metadata = assembly.get_metadata();
  const Token owner = assembly.get_token_hasher().find_type(dependency.key);
  const assembly::Rows types = dependency.key != 0 && !query.is_in_generated_types
                                   ? assembly::Rows{owner, owner ? 1U : 0U}
                                   : metadata.get_rows(Table::type_def);
  std::set<Hash> categories;
  Hash checksum = 1;
  for (const Token type : types) {
    if (assembly.get_token_hasher().is_generated(type) == query.is_in_generated_types &&
        (dependency.key == 0 || find_user_type(assembly, type) == owner)) {
      for (const Token member : list_generated_members(assembly, type, query.list)) {
        const Hash category = compute_category(assembly, member);
        checksum += query.is_exact ? Hasher().add(category).add(compute_identity(assembly, member)).finish()
                    : categories.insert(category).second ? category
                                                         : 0;
      }
    }
  }
  return checksum;
}

} // namespace td::fingerprint
