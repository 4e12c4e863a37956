#include "included_methods.hpp"

#include <algorithm>

namespace td::coverage {

using namespace assembly;

namespace {

bool has_generated_name(std::string_view method_name) {
  return method_name.starts_with('<') || method_name.starts_with("_Lambda$");
}

bool is_state_machine(const Metadata& metadata, Token type) {
  const std::string_view name = get_type_name(metadata, type);
  return (name.starts_with('<') && name.find(">d") != std::string_view::npos) ||
         name.starts_with("VB$StateMachine");
}

class MethodSelector {
public:
  MethodSelector(fingerprint::AssemblyFingerprint& owner, const CoverageFilter& filter)
      : m_owner(owner), m_metadata(owner.get_metadata()), m_filter(filter),
        m_is_included(m_metadata.get_rows(Table::method_def).count + 1, true) {}

  std::vector<bool> select_methods() {
    read_attributes();
    if (m_excluded.contains(Token(Table::assembly, 1)) || m_excluded.contains(Token(Table::module, 1))) {
      return std::vector<bool>(m_is_included.size(), false);
    }
    for (const Token row : m_metadata.get_rows(Table::method_semantics)) {
      const Token accessor = m_metadata.get_token(row, column::semantics_method);
      const Token member = m_metadata.get_token(row, column::semantics_association);
      if (m_excluded.contains(member) ||
          (m_filter.get_settings().skips_auto_properties && m_compiler_generated.contains(accessor))) {
        m_excluded.insert(accessor);
      }
    }
    const std::string assembly_name(m_metadata.get_string(Token(Table::assembly, 1), column::assembly_name));
    for (const Token type : m_metadata.get_rows(Table::type_def)) {
      select_methods_of_type(assembly_name, type);
    }
    while (!m_pending.empty()) {
      const Token method = m_pending.back();
      m_pending.pop_back();
      exclude_generated_parts(method);
    }
    return std::move(m_is_included);
  }

private:
  void read_attributes() {
    struct AttributeKind {
      bool excludes;
      bool is_compiler_generated;
    };
    std::map<Token, AttributeKind> kinds; // By constructor.
    for (const Token row : m_metadata.get_rows(Table::custom_attribute)) {
      const Token constructor = m_metadata.get_token(row, column::attribute_constructor);
      const auto [kind, is_new] = kinds.try_emplace(constructor);
      if (const Token type = is_new ? get_declaring_type(m_metadata, constructor) : Token()) {
        const std::string name = get_full_name(m_metadata, type);
        kind->second = {m_filter.is_exclusion_attribute(name),
                        name == "System.Runtime.CompilerServices.CompilerGeneratedAttribute"};
      }
      const Token parent = m_metadata.get_token(row, column::attribute_parent);
      if (kind->second.is_compiler_generated) {
        m_compiler_generated.insert(parent);
      }
      if (kind->second.excludes && !(kind->second.is_compiler_generated && contains_user_code(parent))) {
        m_excluded.insert(parent);
      }
    }
  }

  // Coverlet keeps state machines and local functions even if CompilerGeneratedAttribute is excluded.
  bool contains_user_code(Token definition) const {
    return definition.get_table() == Table::type_def
               ? is_state_machine(m_metadata, definition)
               : definition.get_table() == Table::method_def &&
                     get_member_name(m_metadata, definition).find(">g__") != std::string_view::npos;
  }

  void select_methods_of_type(const std::string& assembly_name, Token type) {
    const std::string type_name = get_full_name(m_metadata, type);
    const bool is_type_excluded =
        std::ranges::any_of(get_nesting(m_metadata, type),
                            [&](Token level) { return m_excluded.contains(level); }) ||
        !m_filter.includes_type(assembly_name, type_name);
    const bool is_generated = m_owner.get_token_hasher().is_generated(type);
    m_generated_types.emplace(m_owner.get_token_hasher().get_owner_method(type), type);
    for (const Token method : m_metadata.get_list(type, column::type_methods)) {
      const std::string_view name = get_member_name(m_metadata, method);
      // The copy constructor of a record has a sequence point, and no statement.
      if (is_type_excluded || (name == ".ctor" && m_compiler_generated.contains(method))) {
        m_is_included.at(method.get_row()) = false;
      } else if (m_excluded.contains(method) ||
                 (!is_generated && !has_generated_name(name) && !m_filter.includes_method(type_name, name))) {
        exclude_method(method);
      }
    }
  }

  void exclude_method(Token method) {
    if (m_is_included.at(method.get_row())) {
      m_is_included[method.get_row()] = false;
      m_pending.push_back(method);
    }
  }

  void exclude_generated_parts(Token method) {
    for (auto [entry, end] = m_generated_types.equal_range(method); entry != end; ++entry) {
      for (const Token member : m_metadata.get_list(entry->second, column::type_methods)) {
        exclude_method(member);
      }
    }
    const std::optional<MethodBody> body = read_body(m_owner.get_image(), method);
    for (const Token token : body ? list_tokens(*body) : std::vector<Token>()) {
      const Table table = token.get_table();
      if ((table != Table::method_def && table != Table::member_ref && table != Table::method_spec) ||
          !has_generated_name(get_member_name(m_metadata, token))) {
        continue;
      }
      // In a generic type, the operand is a reference and not the definition.
      const Token type = get_declaring_type(m_metadata, token);
      for (const Token member :
           type.get_table() == Table::type_def ? m_metadata.get_list(type, column::type_methods) : Rows()) {
        if (get_member_name(m_metadata, member) == get_member_name(m_metadata, token)) {
          exclude_method(member);
        }
      }
    }
  }

  fingerprint::AssemblyFingerprint& m_owner;
  const Metadata& m_metadata;
  const CoverageFilter& m_filter;
  std::vector<bool> m_is_included;
  std::set<Token> m_excluded; // The definitions that an attribute excludes.
  std::set<Token> m_compiler_generated;
  std::multimap<Token, Token> m_generated_types; // By the method that they belong to.
  std::vector<Token> m_pending;
};

} // namespace

std::vector<bool> find_included_methods(fingerprint::AssemblyFingerprint& owner,
                                        const CoverageFilter& filter) {
  return MethodSelector(owner, filter).select_methods();
}

} // namespace td::coverage
