#include "model_inputs.hpp"

#include "td/trace_log/library_hook_table.hpp"

namespace td::analysis {

ModelInputFinder::ModelInputFinder(const StartupContext& context, const ModelPart& model) : m_model(model) {
  if (model.used_results.empty()) {
    return;
  }
  std::map<std::uint32_t, std::string_view> module_names = get_module_names(context.entries);
  for (const LogEntry& entry : context.entries) {
    const Definition type{context.assemblies.find_assembly(entry), Token(entry.number)};
    if (type.owner == nullptr ||
        (entry.is_by_scanner && (module_names[entry.caller] == trace_log::k_entity_module ||
                                 module_names[entry.caller] == trace_log::k_relational_module))) {
      continue;
    }
    if (entry.event == Event::members_listed) {
      m_other_reads.emplace(type, read_member_query(entry).list.kind);
    } else if (entry.event == Event::field_resolved) {
      m_other_reads.emplace(type, MemberKind::fields);
    } else if (entry.event == Event::all_methods_listed) {
      for (const Definition ancestor : context.types.find_ancestors(type)) {
        m_other_reads.emplace(ancestor, MemberKind::methods);
      }
    }
  }
  // The runtime finds the target of such an accessor without an event.
  for (const auto& [path, loaded] : context.assemblies.by_path) {
    const Metadata& metadata = loaded.assembly->get_metadata();
    for (const Token type : metadata.get_rows(Table::type_ref)) {
      m_has_unsafe_accessor |= get_type_name(metadata, type) == "UnsafeAccessorAttribute";
    }
  }
}

bool ModelInputFinder::is_model_list(Definition type, MemberKind kind) const {
  const bool is_covered =
      m_model.entity_types.contains(type)
          ? kind != MemberKind::events && kind != MemberKind::nested_types
          : m_model.context_types.contains(type) &&
                (kind == MemberKind::properties || (kind == MemberKind::methods && !m_model.has_functions));
  return is_covered && !m_model.used_types.contains(type) && !m_other_reads.contains({type, kind}) &&
         !m_has_unsafe_accessor && !type.owner->is_referenced_by_third_party;
}

bool ModelInputFinder::is_input(LoadedAssembly& owner, const Dependency& dependency) const {
  TokenHasher& tokens = owner.assembly->get_token_hasher();
  if (dependency.kind == DependencyKind::members) {
    return is_model_list({&owner, tokens.find_type(dependency.key)},
                         MembersDetail::decode(dependency.detail).list.kind);
  }
  const Token method = is_method_kind(dependency.kind) ? tokens.find_method(dependency.key) : Token();
  if (!method || is_code_kind(dependency.kind)) {
    return m_model.methods.contains({&owner, method});
  }
  // A lambda such as `order => order.Name` refers to a getter. In any other code it also lists the
  // properties.
  const Metadata& metadata = owner.assembly->get_metadata();
  return (m_model.methods.contains({&owner, method}) && tokens.is_numbered(method)) ||
         (get_member_name(metadata, method).starts_with("get_") &&
          is_model_list({&owner, get_declaring_type(metadata, method)}, MemberKind::properties));
}

} // namespace td::analysis
