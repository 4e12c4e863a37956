#include "dependency_closure.hpp"

#include "special_calls.hpp"
#include "td/assembly/blocks.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/framework_types.hpp"
#include "td/fingerprint/required_assemblies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace td::analysis {

namespace opcode = assembly::opcode;

namespace {

// Returns the ASCII characters of the start of the UTF-16 text `units`.
std::string to_ascii_prefix(Bytes units) {
  constexpr std::size_t k_max_length = 256;
  std::string text;
  for (std::size_t offset = 0; offset + 1 < std::min(units.size(), 2 * k_max_length); offset += 2) {
    text += units[offset + 1] == 0 ? units[offset] : ' ';
  }
  return text;
}

// Returns the type names in `text`: "A.B+C`1[[D.E, F]]" includes A.B+C`1 and D.E.
std::vector<std::string> parse_type_names(std::string_view text) {
  std::string names(text);
  std::ranges::replace_if(names, [](char character) { return character == '[' || character == ']'; }, ',');
  return split(names, ',');
}

} // namespace

DependencyClosure::DependencyClosure(std::vector<LoadedAssembly*> assemblies, Deployment deployment,
                                     DependencyCollector& collector)
    : m_assemblies(std::move(assemblies)), m_collector(collector), m_deployment(std::move(deployment)) {}

bool DependencyClosure::is_generated_by_framework(Definition type) {
  return type.owner->is_test_assembly &&
         fingerprint::is_framework_generated(type.owner->assembly->get_frameworks(), type.get_metadata(),
                                             type.token);
}

std::vector<Definition> DependencyClosure::find_types(Hash key) const {
  std::vector<Definition> found;
  for (LoadedAssembly* owner : m_assemblies) {
    if (const Token type = owner->assembly->get_token_hasher().find_type(key)) {
      found.push_back({owner, type});
    }
  }
  return found;
}

std::vector<Definition> DependencyClosure::find_types(std::string_view name) const {
  return find_types(TokenHasher::get_type_key(name));
}

std::vector<Definition> DependencyClosure::resolve_type(LoadedAssembly* owner, Token type) const {
  if (!type) {
    return {};
  }
  // A reference may be forwarded, so it resolves to the type of that name in every assembly.
  return type.get_table() == Table::type_def
             ? std::vector<Definition>{{owner, type}}
             : find_types(owner->assembly->get_token_hasher().get_type_key(type));
}

std::set<Definition> DependencyClosure::find_ancestors(Definition type,
                                                       bool* has_third_party_ancestor) const {
  std::set<Definition> found{type};
  for (std::vector<Definition> pending{type}; !pending.empty();) {
    const Definition next = pending.back();
    pending.pop_back();
    for (const Token parent : get_base_types(next.get_metadata(), next.token)) {
      const Token generic_definition = get_generic_definition(next.get_metadata(), parent);
      const std::vector<Definition> definitions = resolve_type(next.owner, generic_definition);
      std::ranges::copy_if(definitions, std::back_inserter(pending),
                           [&](Definition candidate) { return found.insert(candidate).second; });
      if (definitions.empty() && generic_definition && has_third_party_ancestor != nullptr) {
        const std::string name = get_full_name(next.get_metadata(), generic_definition);
        *has_third_party_ancestor =
            *has_third_party_ancestor ||
            (name != "System.Object" && name != "System.ValueType" && name != "System.Enum");
      }
    }
  }
  return found;
}

void DependencyClosure::add_dependency(DependencyKind kind, Definition subject, std::string detail) {
  AssemblyFingerprint& assembly = *subject.owner->assembly;
  const Hash key = subject.token.get_table() == Table::type_def
                       ? assembly.get_token_hasher().get_type_key(subject.token)
                       : assembly.get_token_hasher().get_method_key(subject.token);
  m_collector.add_dependency(
      {kind, subject.owner->path, key, assembly.format_name(subject.token), std::move(detail)});
}

void DependencyClosure::add_method(Definition method, const std::string& hit_flags) {
  const Definition type{method.owner, get_declaring_type(method.get_metadata(), method.token)};
  if (is_generated_by_framework(type)) {
    return;
  }
  AssemblyFingerprint& assembly = *method.owner->assembly;
  // If the method was compiled and never entered, its compilation may have failed.
  const bool is_entire_method = hit_flags.starts_with('\0') || hit_flags.find('\0') == std::string::npos;
  const std::optional<assembly::MethodBody> body = read_body(assembly.get_image(), method.token);
  if (is_entire_method || (body && m_deployment.has_incomplete_assembly(fingerprint::find_required_assemblies(
                                       method.get_metadata(), *body)))) {
    add_dependency(DependencyKind::method, method);
  } else {
    m_collector.add_with_checksum(
        assembly.make_blocks_dependency(method.owner->path, method.token, hit_flags));
  }
  m_executed_methods.push_back({{&assembly, method.token}, is_entire_method ? "" : hit_flags});
  add_type(type);
  add_declaration_types(method);
  for (const std::string_view name : assembly.get_declaration_hasher().list_slot_names(method.token)) {
    m_slots[type].emplace(name);
  }
  if (!body) {
    return follow_import(method);
  }
  for (const Token token : assembly::list_tokens(*body)) {
    add_referenced_types(method.owner, token); // The JIT loads these even for blocks that do not run.
  }
  visit_instructions(m_executed_methods.back(), true, [&](const assembly::Instruction& instruction) {
    follow_instruction(method.owner, instruction);
  });
}

void DependencyClosure::add_declaration(Definition method, bool has_lines) {
  if (!is_generated_by_framework({method.owner, get_declaring_type(method.get_metadata(), method.token)})) {
    add_dependency(DependencyKind::declaration, method);
    add_declaration_types(method);
    if (has_lines) {
      add_dependency(DependencyKind::source_lines, method);
    }
  }
}

void DependencyClosure::follow_instruction(LoadedAssembly* owner, const assembly::Instruction& instruction) {
  const Metadata& metadata = owner->assembly->get_metadata();
  const Table table = instruction.token.get_table();
  if (!instruction.token) {
    return;
  }
  if (table == Table::user_string) {
    return find_mentioned_variables(to_ascii_prefix(metadata.get_user_string(instruction.token)),
                                    m_collector);
  }
  if (table == Table::type_def || table == Table::type_ref || table == Table::type_spec) {
    for (const Definition type : resolve_type(owner, get_generic_definition(metadata, instruction.token))) {
      add_type(type);
    }
  } else if (table != Table::stand_alone_sig) {
    follow_callee(owner, instruction);
  }
}

void DependencyClosure::follow_callee(LoadedAssembly* owner, const assembly::Instruction& instruction) {
  const Metadata& metadata = owner->assembly->get_metadata();
  const Token member = get_method_definition(metadata, instruction.token);
  const Token declaring_type = get_declaring_type(metadata, member);
  const std::string_view name = get_member_name(metadata, member);
  m_has_framework_query = m_has_framework_query || is_framework_query(owner->assembly->get_frameworks(),
                                                                      metadata, declaring_type, name);
  m_has_token_resolution = m_has_token_resolution || is_token_resolver(metadata, declaring_type, name);
  m_has_token_read = m_has_token_read || name == "get_MetadataToken";
  // A handle or a delegate exposes a member to reflection, although no member list was read and the member
  // may never run.
  const bool is_handle = instruction.opcode == opcode::ldtoken || instruction.opcode == opcode::ldftn ||
                         instruction.opcode == opcode::ldvirtftn;
  const bool is_static_field = instruction.opcode >= opcode::ldsfld && instruction.opcode <= opcode::stsfld;
  if (!m_callees.emplace(Definition{owner, member}, is_handle ? instruction.opcode : 0).second) {
    return;
  }
  for (const Definition type : resolve_type(owner, declaring_type)) {
    add_type(type);
    if (is_static_field) {
      add_statics(type);
    }
    bool is_method = false;
    for (const Token row : type.get_metadata().get_list(type.token, column::type_methods)) {
      if (member.get_table() == Table::member_ref ? get_member_name(type.get_metadata(), row) != name
                                                  : row != member) {
        continue;
      }
      is_method = true;
      // A method without IL, such as a P/Invoke or a delegate's, raises no event when it is called.
      if (is_handle || type.get_metadata().get_number(row, column::method_rva) == 0) {
        add_dependency(is_handle ? DependencyKind::declaration : DependencyKind::method, {type.owner, row});
        add_declaration_types({type.owner, row});
        follow_import({type.owner, row});
      }
    }
    if (instruction.opcode == opcode::ldvirtftn) {
      m_slots[type].emplace(name);
    } else if (is_handle && !is_method &&
               !type.owner->assembly->get_token_hasher().is_generated(type.token)) {
      add_members(type, {MemberKind::fields, true});
    }
  }
}

// Handles a `method` without a body: a P/Invoke, or an UnsafeAccessor, which finds its target by name.
void DependencyClosure::follow_import(Definition method) {
  const Metadata& metadata = method.get_metadata();
  for (const Token row : metadata.find_rows(column::impl_map_member, method.token)) {
    const std::string_view function = metadata.get_string(row, column::impl_map_name);
    if (is_untraced_import(
            metadata.get_string(metadata.get_token(row, column::impl_map_scope), column::module_ref_name),
            function)) {
      m_collector.set_untraceable(fmt::format("it calls the C library's {} directly", function));
    }
  }
  for (const Token attribute : metadata.find_rows(column::attribute_parent, method.token)) {
    if (fingerprint::get_attribute_name(metadata, attribute) == "UnsafeAccessorAttribute") {
      add_accessor_targets(method);
    }
  }
}

// The target's type is in the signature, or is named by a parameter's UnsafeAccessorTypeAttribute.
void DependencyClosure::add_accessor_targets(Definition accessor) {
  const Metadata& metadata = accessor.get_metadata();
  std::vector<Definition> types;
  for_each_type(metadata, accessor.token, [&](Token named) {
    std::ranges::copy(resolve_type(accessor.owner, named), std::back_inserter(types));
  });
  for (const Token parameter : metadata.get_list(accessor.token, column::method_params)) {
    for (const Token attribute : metadata.find_rows(column::attribute_parent, parameter)) {
      std::ranges::copy(find_types_in_attribute(metadata, attribute), std::back_inserter(types));
    }
  }
  for (const Definition type : types) {
    for (const MemberKind kind : {MemberKind::fields, MemberKind::methods, MemberKind::constructors}) {
      add_members(type, {kind, true});
    }
  }
}

std::vector<Definition> DependencyClosure::find_types_in_attribute(const Metadata& metadata,
                                                                   Token attribute) const {
  std::vector<Definition> types;
  for (const ValuePart& part :
       fingerprint::split_attribute_value(metadata.get_blob(attribute, column::attribute_value))) {
    for (const std::string& name : parse_type_names(part.is_text ? part.bytes : "")) {
      std::ranges::copy(find_types(name), std::back_inserter(types));
    }
  }
  return types;
}

void DependencyClosure::add_type(Definition type) {
  if (!contains_type(type) && !is_generated_by_framework(type) && m_types.insert(type).second) {
    m_pending_types.push_back(type);
  }
}

void DependencyClosure::add_type_if_loaded(Definition type) {
  if (!contains_type(type) &&
      (type.owner->types.contains(type.token) || is_value_type(type.get_metadata(), type.token) ||
       !type.get_metadata().find_rows(column::generic_param_owner, type.token).empty())) {
    add_type(type);
  }
}

void DependencyClosure::add_referenced_types(LoadedAssembly* owner, Token token) {
  if (token && m_visited_tokens.insert({owner, token}).second) {
    for_each_type(owner->assembly->get_metadata(), token, [&](Token named) {
      for (const Definition type : resolve_type(owner, named)) {
        add_type_if_loaded(type);
      }
    });
  }
}

void DependencyClosure::add_attribute_types(Definition parent) {
  const Metadata& metadata = parent.get_metadata();
  for (const Token attribute : metadata.find_rows(column::attribute_parent, parent.token)) {
    add_referenced_types(parent.owner, metadata.get_token(attribute, column::attribute_constructor));
    if (fingerprint::get_attribute_name(metadata, attribute).ends_with("StateMachineAttribute")) {
      continue; // Only the code that starts it depends on the state machine.
    }
    for (const Definition type : find_types_in_attribute(metadata, attribute)) {
      add_type_if_loaded(type);
    }
  }
}

// Adds each loaded type that the declaration of `member` references.
void DependencyClosure::add_declaration_types(Definition member) {
  const Metadata& metadata = member.get_metadata();
  add_referenced_types(member.owner, member.token);
  add_attribute_types(member);
  if (member.token.get_table() == Table::method_def) {
    for (const Token parameter : metadata.get_list(member.token, column::method_params)) {
      add_attribute_types({member.owner, parameter});
    }
  }
  if (member.token.get_table() == Table::method_def || member.token.get_table() == Table::type_def) {
    for (const Token parameter : metadata.find_rows(column::generic_param_owner, member.token)) {
      for (const Token constraint : metadata.find_rows(column::constraint_owner, parameter)) {
        add_referenced_types(member.owner, metadata.get_token(constraint, column::constraint_type));
      }
    }
  }
}

void DependencyClosure::follow_type(Definition type) {
  add_dependency(DependencyKind::type_layout, type);
  add_declaration_types(type);
  if (m_deployment.has_incomplete_assembly(
          fingerprint::find_field_assemblies(type.get_metadata(), type.token))) {
    add_members(type, {MemberKind::fields, true});
  }
  for (const Token parent : get_base_types(type.get_metadata(), type.token)) {
    add_referenced_types(type.owner, parent);
    for (const Definition ancestor :
         resolve_type(type.owner, get_generic_definition(type.get_metadata(), parent))) {
      add_type(ancestor);
    }
  }
  for (const Token field : type.owner->assembly->get_declaration_hasher().list_layout_fields(type.token)) {
    add_referenced_types(type.owner, field);
  }
  if (const Token enclosing = get_enclosing_type(type.get_metadata(), type.token)) {
    add_type({type.owner, enclosing});
  }
  if (type.owner->is_referenced_by_third_party &&
      !type.owner->assembly->get_token_hasher().is_generated(type.token)) {
    // Third-party code is not recompiled when a member that it binds to is removed.
    add_members(type, {MemberKind::fields, true});
    add_members(type, {MemberKind::methods, true});
    add_members(type, {MemberKind::constructors, true});
  }
}

std::vector<Definition> DependencyClosure::process_pending_types() {
  // Tokens show the order of members that separate lookups returned, which only the entire list covers.
  if (m_has_token_read) {
    for (const auto& [type, list] : std::exchange(m_partial_lists, {})) {
      add_members(type, list);
    }
  }
  std::vector<Definition> added_types;
  while (!m_pending_types.empty()) {
    added_types.push_back(m_pending_types.back());
    m_pending_types.pop_back();
    follow_type(added_types.back());
  }
  return added_types;
}

// A virtual call that a method of type D received can only change its target if a type derived from D, or an
// ancestor of that type, gains a method with the same name. Calls that third-party code receives are not
// logged, so every virtual method counts in a type with a third-party ancestor.
void DependencyClosure::add_dispatch() {
  std::map<Definition, std::set<std::string>> required_names;
  for (const Definition type : m_types) {
    bool has_third_party_ancestor = false;
    const std::set<Definition> ancestors = find_ancestors(type, &has_third_party_ancestor);
    std::set<std::string> names;
    for (const Definition ancestor : ancestors) {
      if (const auto found = m_slots.find(ancestor); found != m_slots.end()) {
        names.insert(found->second.begin(), found->second.end());
      }
    }
    for (const Definition ancestor : ancestors) {
      const bool is_inherited_interface =
          (ancestor.get_metadata().get_number(ancestor.token, column::type_flags) & flag::type_interface) !=
              0 &&
          ancestor != type;
      if (has_third_party_ancestor && !is_inherited_interface) {
        required_names[ancestor].emplace("");
      }
      required_names[ancestor].insert(names.begin(), names.end());
    }
  }
  for (const auto& [type, names] : required_names) {
    for (const std::string& name : names.contains("") ? std::set<std::string>{""} : names) {
      add_dependency(DependencyKind::dispatch, type, DispatchDetail{name}.encode());
    }
  }
}

} // namespace td::analysis
