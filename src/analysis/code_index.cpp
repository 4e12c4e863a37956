#include "code_index.hpp"

#include "td/assembly/structure.hpp"

#include <algorithm>

namespace td::analysis {

namespace opcode = assembly::opcode;

namespace {

bool is_virtual(CodeReference method) {
  return (method.get_metadata().get_number(method.token, column::method_flags) & flag::method_virtual) != 0;
}

bool is_overridable(CodeReference method) {
  constexpr std::uint32_t k_final = 0x20;
  return is_virtual(method) &&
         (method.get_metadata().get_number(method.token, column::method_flags) & k_final) == 0;
}

std::uint32_t get_parameter_count(CodeReference method) {
  return assembly::read_call_signature(method.get_metadata(), method.token).parameter_count;
}

} // namespace

AssemblyFingerprint* CodeIndex::load_assembly(const std::string& path) {
  AssemblyFingerprint* assembly = m_build.load_assembly(path);
  if (assembly != nullptr) {
    m_paths.try_emplace(assembly, path);
  }
  return assembly;
}

AssemblyFingerprint* CodeIndex::load_test_assembly() {
  return load_assembly(m_build.encode_path(m_build.get_test_assembly()).value());
}

CodeReference CodeIndex::resolve_declaring_type(CodeReference member) {
  const CodeReference type{member.assembly, get_declaring_type(member.get_metadata(), member.token)};
  if (!type.token || type.token.get_table() == Table::type_def) {
    return type.token ? type : CodeReference();
  }
  const auto [entry, is_new] = m_declaring_types.try_emplace(type);
  const std::string file_name =
      is_new ? std::string(get_scope_name(type.get_metadata(), type.token)) + ".dll" : "";
  if (is_new && m_build.get_cache().get_checkout().assemblies.contains(file_name)) {
    const std::string& path = get_path(member.assembly);
    AssemblyFingerprint* owner = load_assembly(path.substr(0, path.rfind('/') + 1) + file_name);
    const Token definition =
        owner == nullptr
            ? Token()
            : owner->get_token_hasher().find_type(type.assembly->get_token_hasher().get_type_key(type.token));
    entry->second = definition ? CodeReference{owner, definition} : CodeReference();
  }
  return entry->second;
}

const std::multimap<std::string_view, CodeReference>& CodeIndex::get_virtual_methods() {
  if (!m_virtual_methods) {
    m_virtual_methods.emplace();
    for (const auto& [file_name, version] : m_build.get_cache().get_checkout().assemblies) {
      AssemblyFingerprint* assembly = load_assembly(std::string(k_in_output) + file_name);
      for (const Token method :
           assembly == nullptr ? assembly::Rows() : assembly->get_metadata().get_rows(Table::method_def)) {
        if (is_virtual({assembly, method}) &&
            assembly->get_metadata().get_number(method, column::method_rva) != 0) {
          // An explicit implementation is named "Interface.Method".
          const std::string_view name = get_member_name(assembly->get_metadata(), method);
          m_virtual_methods->emplace(name.substr(name.rfind('.') + 1), CodeReference{assembly, method});
        }
      }
    }
  }
  return *m_virtual_methods;
}

std::vector<CodeReference> CodeIndex::resolve_callees(AssemblyFingerprint* assembly,
                                                      const assembly::Instruction& instruction) {
  const CodeReference callee{assembly, get_method_definition(assembly->get_metadata(), instruction.token)};
  const CodeReference type = resolve_declaring_type(callee);
  if (type.assembly == nullptr) {
    return {};
  }
  const std::string_view name = get_member_name(assembly->get_metadata(), callee.token);
  const std::uint32_t parameter_count = get_parameter_count(callee);
  std::vector<CodeReference> methods;
  if (callee.token.get_table() == Table::method_def) {
    methods.push_back(callee);
  } else {
    for (const Token method : type.get_metadata().get_list(type.token, column::type_methods)) {
      if (get_member_name(type.get_metadata(), method) == name &&
          get_parameter_count({type.assembly, method}) == parameter_count) {
        methods.push_back({type.assembly, method});
      }
    }
  }
  if ((instruction.opcode == opcode::callvirt || instruction.opcode == opcode::ldvirtftn) &&
      std::ranges::any_of(methods, is_overridable)) {
    for (auto [entry, end] = get_virtual_methods().equal_range(name); entry != end; ++entry) {
      if (get_parameter_count(entry->second) == parameter_count) {
        methods.push_back(entry->second);
      }
    }
  }
  return methods;
}

const std::vector<CodeReference>& CodeIndex::find_callees(CodeReference method) {
  if (const auto cached = m_callees.find(method); cached != m_callees.end()) {
    return cached->second;
  }
  const Metadata& metadata = method.get_metadata();
  std::set<CodeReference> callees;
  for (assembly::Cursor code(
           read_body(method.assembly->get_image(), method.token).value_or(assembly::MethodBody()).code);
       !code.is_at_end();) {
    const assembly::Instruction instruction = assembly::read_instruction(code);
    if (has_method_operand(metadata, instruction)) {
      std::ranges::copy(resolve_callees(method.assembly, instruction), std::inserter(callees, callees.end()));
    }
    // A method that starts a state machine stores its state. Only library code calls MoveNext.
    const bool is_start = instruction.opcode == opcode::stfld || instruction.opcode == opcode::newobj;
    const Token type = is_start ? get_declaring_type(metadata, instruction.token) : Token();
    if (type && type.get_table() == Table::type_def &&
        method.assembly->get_token_hasher().get_owner_method(type) == method.token) {
      for (const Token row : metadata.get_list(type, column::type_methods)) {
        if (get_member_name(metadata, row) == "MoveNext") {
          callees.insert({method.assembly, row});
        }
      }
    }
  }
  return m_callees.try_emplace(method, callees.begin(), callees.end()).first->second;
}

std::set<CodeReference> CodeIndex::find_transitive_callees(std::vector<CodeReference> methods) {
  std::set<CodeReference> found;
  while (!methods.empty()) {
    const CodeReference method = methods.back();
    methods.pop_back();
    if (found.insert(method).second) {
      std::ranges::copy(find_callees(method), std::back_inserter(methods));
    }
  }
  return found;
}

bool has_method_operand(const Metadata& metadata, const assembly::Instruction& instruction) {
  const Table table = instruction.token.get_table();
  return instruction.token &&
         (table == Table::method_def || table == Table::method_spec ||
          (table == Table::member_ref &&
           !metadata.get_blob(instruction.token, column::member_ref_signature).starts_with('\x06')));
}

Hash get_member_key(CodeReference member) {
  const Token type = get_declaring_type(member.get_metadata(), member.token);
  return Hasher()
      .add(type ? member.assembly->get_token_hasher().get_type_key(type) : 0)
      .add(get_member_name(member.get_metadata(), member.token))
      .finish();
}

std::string_view get_scope_name(const Metadata& metadata, Token type) {
  const Token scope = type.get_table() == Table::type_ref
                          ? metadata.get_token(get_nesting(metadata, type).back(), column::type_ref_scope)
                          : Token();
  return scope.get_table() == Table::assembly_ref ? metadata.get_string(scope, column::assembly_ref_name)
                                                  : "";
}

} // namespace td::analysis
