// Code that starts with nothing but a builder, reads no static field and calls only known methods can affect
// nothing but the model.

#include "model_code.hpp"

#include "library_usage.hpp"
#include "rules/library_rule.hpp"
#include "statements.hpp"

#include <algorithm>
#include <span>

namespace td::analysis {

namespace opcode = assembly::opcode;

namespace {

constexpr std::size_t k_max_model_call_depth = 16;

// What a group of statements does.
struct Effects {
  ModelScope scope = ModelScope::entity;
  ModelSubjects subjects;
  std::set<CodeReference> callees;
  bool has_seed_data = false;
  bool uses_entire_model = false;

  void widen_scope(ModelScope other) { scope = std::max(scope, other); }
};

// Returns the UTF-16 text `units` in lower case, without the characters that are not ASCII.
std::string convert_literal(Bytes units) {
  std::string text;
  for (std::size_t offset = 0; offset + 1 < units.size(); offset += 2) {
    text.append(units[offset + 1] == 0 ? 1 : 0, units[offset]);
  }
  return fold_name(text);
}

class ModelMethodSplitter {
public:
  ModelMethodSplitter(ModelParser& parser, CodeReference method)
      : m_parser(parser), m_method(method), m_metadata(method.get_metadata()),
        m_signature(assembly::read_call_signature(m_metadata, method.token)),
        m_signature_types(
            assembly::read_signature(m_metadata.get_blob(method.token, column::method_signature)).types) {}

  ModelCode split_body(const assembly::MethodBody& body) {
    m_code.scope = ModelScope::entity;
    m_code.has_builder_parameter = std::ranges::any_of(m_signature_types, [&](Token type) {
      return type.get_table() != Table::type_spec && is_builder_type(get_full_name(m_metadata, type));
    });
    const std::vector<Statement> statements = split_statements(*m_method.assembly, body);
    std::map<std::size_t, Effects> groups;
    for (const Statement& statement : statements) {
      for (std::span rest(statement.operations); !rest.empty(); rest = rest.subspan(1)) {
        add_operation(rest, groups[statement.group]);
      }
    }
    const std::string builder_name = find_named_builder();
    for (auto& [group, effects] : groups) {
      add_group(effects, builder_name);
    }
    Hash remainder_count = 0;
    for (const Statement& statement : statements) {
      const Effects& effects = groups[statement.group];
      if (!builder_name.empty() && effects.scope == ModelScope::entity &&
          (!effects.subjects.type_names.empty() || !effects.subjects.literals.empty())) {
        m_code.statements.push_back(
            {effects.subjects, statement.checksum + remainder_count, effects.has_seed_data});
      } else {
        ++remainder_count;
        m_code.remainder_checksum = Hasher().add(m_code.remainder_checksum).add(statement.checksum).finish();
        m_code.has_seed_data_in_remainder |= effects.has_seed_data;
      }
    }
    return std::move(m_code);
  }

private:
  bool is_generic(Token owner) const {
    return !m_metadata.find_rows(column::generic_param_owner, owner).empty();
  }

  // Returns the type of the method's only parameter if that tells what its statements affect, and if the
  // method returns nothing. Otherwise returns an empty string.
  std::string find_named_builder() const {
    if (m_signature.parameter_count != 1 || m_signature.returns_value || m_signature_types.empty() ||
        m_signature_types.front().get_table() == Table::type_spec || is_generic(m_method.token) ||
        is_generic(get_declaring_type(m_metadata, m_method.token))) {
      return {};
    }
    std::string name = get_full_name(m_metadata, m_signature_types.front());
    return is_named_builder_type(name) ? name : "";
  }

  // Adds `effects` to those of the method, and keeps only the subjects that count for `builder_name`.
  void add_group(Effects& effects, const std::string& builder_name) {
    std::ranges::for_each(m_signature_types, [&](Token type) { add_types(type, effects); });
    m_code.scope = std::max(m_code.scope, effects.scope);
    m_code.subjects.merge(effects.subjects);
    if (effects.scope != ModelScope::unknown) {
      m_code.callees.insert(effects.callees.begin(), effects.callees.end());
    }
    m_code.exposes_entire_model |=
        effects.uses_entire_model && (effects.scope == ModelScope::unknown || builder_name.empty());
    (is_migration_builder_type(builder_name) ? effects.subjects.type_names : effects.subjects.literals)
        .clear();
  }

  void add_types(Token token, Effects& effects) const {
    for_each_type(m_metadata, token, [&](Token type) {
      const std::string name = get_full_name(m_metadata, type);
      effects.uses_entire_model |= find_type_usage(name) == TypeUsage::entire_model;
      if (!name.starts_with("System.") && !name.starts_with("Microsoft.EntityFrameworkCore.")) {
        effects.subjects.type_names.insert(get_simple_name(m_metadata, type));
      }
    });
  }

  // The object of a method with a builder may be the context. `base.Configure(builder)` only passes it on.
  bool exposes_this(std::span<const Operation> code) const {
    const bool is_base_call =
        code.size() > 2 && code[1].instruction.opcode == opcode::ldarg_0 + 1 &&
        code[2].instruction.opcode == opcode::call && m_signature.parameter_count == 1 &&
        assembly::read_call_signature(m_metadata, code[2].instruction.token).parameter_count == 1;
    return m_signature.has_this && m_code.has_builder_parameter &&
           code[0].instruction.opcode == opcode::ldarg_0 && !is_base_call;
  }

  // Adds the effects of the first operation of `code`.
  void add_operation(std::span<const Operation> code, Effects& effects) {
    const assembly::Instruction& instruction = code.front().instruction;
    const Token token = instruction.token;
    if (exposes_this(code) || instruction.opcode == opcode::calli ||
        instruction.opcode == opcode::ldvirtftn) {
      effects.widen_scope(ModelScope::unknown);
    } else if (instruction.opcode == opcode::ldstr) {
      effects.subjects.literals.insert(convert_literal(m_metadata.get_user_string(token)));
    } else if (instruction.opcode >= opcode::ldsfld && instruction.opcode <= opcode::stsfld) {
      const Token type = get_declaring_type(m_metadata, token);
      effects.widen_scope(type && has_constant_fields(get_full_name(m_metadata, type)) ? ModelScope::entity
                                                                                       : ModelScope::unknown);
    } else if (instruction.opcode != opcode::ldtoken && has_method_operand(m_metadata, instruction)) {
      add_callee(instruction, effects);
    } else if (token) {
      add_types(token, effects);
    }
  }

  void add_callee(const assembly::Instruction& instruction, Effects& effects) {
    const Token type = get_declaring_type(m_metadata, instruction.token);
    // The class of a lambda is no subject, and its code names its own.
    if (instruction.opcode != opcode::ldftn) {
      add_types(instruction.token, effects);
    }
    if (!type) {
      return; // The method creates or accesses a multidimensional array.
    }
    const std::vector<CodeReference> callees =
        m_parser.get_index().resolve_callees(m_method.assembly, instruction);
    for (const CodeReference callee : callees) {
      const ModelCode& code = m_parser.parse_method(callee);
      effects.widen_scope(code.scope);
      effects.subjects.merge(code.subjects);
      effects.callees.insert(callee);
      effects.callees.insert(code.callees.begin(), code.callees.end());
    }
    if (callees.empty()) {
      const std::string type_name = get_full_name(m_metadata, type);
      const std::string_view name = get_member_name(m_metadata, instruction.token);
      effects.widen_scope(
          classify_model_call(type_name, name, instruction.token.get_table() == Table::method_spec));
      effects.has_seed_data |= is_seed_method(name);
      effects.uses_entire_model |= find_member_usage(type_name, name) == TypeUsage::entire_model;
    }
  }

  ModelParser& m_parser;
  CodeReference m_method;
  const Metadata& m_metadata;
  assembly::CallSignature m_signature;
  std::vector<Token> m_signature_types;
  ModelCode m_code;
};

// Returns the hash of a constructor without the initializers `= null!`, which a Debug build does not omit.
Hash hash_constructor(CodeReference constructor) {
  Hasher hasher;
  hasher.add(constructor.assembly->get_declaration_hasher().hash_method(constructor.token,
                                                                        fingerprint::Annotations::ignored));
  const assembly::MethodBody body =
      read_body(constructor.assembly->get_image(), constructor.token).value_or(assembly::MethodBody());
  bool is_initializer = true; // The initializers precede the call of the base constructor.
  for (const Statement& statement : split_statements(*constructor.assembly, body)) {
    const std::vector<Operation>& code = statement.operations;
    is_initializer = is_initializer && code.back().instruction.opcode == opcode::stfld;
    if (!is_initializer || code.size() != 3 || code[0].instruction.opcode != opcode::ldarg_0 ||
        code[1].instruction.opcode != opcode::ldnull) {
      hasher.add(statement.checksum);
    }
  }
  return hasher.finish();
}

} // namespace

const ModelCode& ModelParser::parse_method(CodeReference method) {
  static const ModelCode k_unknown_code;
  if (m_call_depth > k_max_model_call_depth) {
    return k_unknown_code;
  }
  // A recursive call finds the empty entry, whose scope is unknown.
  const auto [entry, is_new] = m_methods.try_emplace(method);
  const std::optional<assembly::MethodBody> body =
      is_new ? read_body(method.assembly->get_image(), method.token) : std::nullopt;
  if (body) {
    ++m_call_depth;
    entry->second = ModelMethodSplitter(*this, method).split_body(*body);
    --m_call_depth;
  }
  return entry->second;
}

std::string get_simple_name(const Metadata& metadata, Token type) {
  const std::string_view name = get_type_name(metadata, type);
  return std::string(name.substr(0, name.find('`')));
}

bool is_snapshot_method(CodeReference method) {
  const Metadata& metadata = method.get_metadata();
  const Token outermost = get_nesting(metadata, get_declaring_type(metadata, method.token)).back();
  const Token base = metadata.get_token(outermost, column::type_extends);
  return base && base.get_table() == Table::type_ref &&
         get_full_name(metadata, base) == "Microsoft.EntityFrameworkCore.Infrastructure.ModelSnapshot";
}

Hash compute_model_guard(ModelParser& parser, CodeReference method) {
  const ModelCode& code = parser.parse_method(method);
  if (!code.has_builder_parameter && get_member_name(method.get_metadata(), method.token) == ".ctor") {
    return hash_constructor(method);
  }
  if (!is_snapshot_method(method)) {
    return code.remainder_checksum;
  }
  return code.scope == ModelScope::unknown ? code.remainder_checksum + 1 : k_absent;
}

} // namespace td::analysis
