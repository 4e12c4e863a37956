// The part of DependencyClosure that adds the members that reflection can return.

#include "dependency_closure.hpp"
#include "td/trace_log/hook_table.hpp"

namespace td::analysis {

MembersDetail read_member_query(const LogEntry& entry) {
  const MemberList list = MemberList::from_byte(static_cast<std::uint8_t>(entry.detail));
  std::string_view name = entry.text;
  if (list.kind == MemberKind::nested_types) {
    name.remove_prefix(name.rfind('.') + 1); // The runtime compares the namespace separately.
  }
  // Reflection escapes some characters in the name of a type, and metadata does not.
  if (name.empty() || name == "*" || name.find('\\') != std::string_view::npos) {
    return {list};
  }
  return {list, std::string(name), (entry.detail & trace_log::k_ignore_case_bit) != 0};
}

void DependencyClosure::add_statics(Definition type) {
  if (!is_generated_by_framework(type)) {
    add_dependency(DependencyKind::statics, type);
  }
}

void DependencyClosure::add_matching_members(Definition type, MembersDetail query) {
  if (m_lists.contains({type, query.list.encode()}) || m_lists.contains({type, query.encode()}) ||
      is_generated_by_framework(type)) {
    return;
  }
  fingerprint::DeclarationHasher& declarations = type.owner->assembly->get_declaration_hasher();
  if (!query.name.empty() && query.list.kind == MemberKind::nested_types &&
      m_deployment.has_incomplete_assembly(declarations.find_nested_type_assemblies(type.token))) {
    query = {.list = {MemberKind::nested_types, true}}; // A new nested type may then fail to load.
  }
  m_lists.emplace(type, query.encode());
  if (!query.name.empty()) {
    m_partial_lists.emplace_back(type, query.list);
  }
  add_type(type);
  add_dependency(DependencyKind::members, type, query.encode());
  if (query.list.kind == MemberKind::fields) {
    add_statics(type);
    // With BindingFlags.FlattenHierarchy, a type also has the static fields of its interfaces.
    for (const Definition ancestor : find_ancestors(type)) {
      if ((ancestor.get_metadata().get_number(ancestor.token, column::type_flags) & flag::type_interface) !=
          0) {
        add_matching_members(ancestor, query);
      }
    }
  }
  for (const Token member : declarations.find_members(type.token, query)) {
    add_declaration_types({type.owner, member});
  }
}

} // namespace td::analysis
