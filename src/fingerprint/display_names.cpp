#include "generated_names.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"

#include <algorithm>

namespace td::fingerprint {

namespace {

// Returns the method name in the generated `name`: "Load" for both "<<Load>b__3_0>d" and "Load@12".
std::string_view extract_owner_name(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('<'), name.size()));
  return name.substr(0, name.find_first_of(">@"));
}

} // namespace

Token AssemblyFingerprint::find_method_by_display_name(const std::string& text) {
  if (m_methods_by_display_name.empty()) {
    for (const Token method : get_metadata().get_rows(Table::method_def)) {
      if (!m_tokens.is_numbered(method) &&
          !m_tokens.is_generated(get_declaring_type(get_metadata(), method))) {
        m_methods_by_display_name.emplace(format_name(method), method);
      }
    }
  }
  const auto found = m_methods_by_display_name.find(text);
  return found == m_methods_by_display_name.end() ? Token() : found->second;
}

std::string AssemblyFingerprint::format_name(Token type_or_method) const {
  const bool is_method = type_or_method.get_table() == Table::method_def;
  // The name of a closure's constructor does not include the name of the owning method.
  while (is_method && get_member_name(get_metadata(), type_or_method) == ".ctor" &&
         m_tokens.get_owner_method(get_declaring_type(get_metadata(), type_or_method))) {
    type_or_method = m_tokens.get_owner_method(get_declaring_type(get_metadata(), type_or_method));
  }
  std::string member(is_method ? get_member_name(get_metadata(), type_or_method) : "");
  std::string type_name;
  bool has_owner = generated::is_numbered_method(member);
  if (has_owner) {
    member = extract_owner_name(member);
  }
  for (const Token type : get_nesting(
           get_metadata(), is_method ? get_declaring_type(get_metadata(), type_or_method) : type_or_method)) {
    const std::string_view name = get_type_name(get_metadata(), type);
    if (!m_tokens.is_generated(type) || !get_enclosing_type(get_metadata(), type)) {
      const std::string simple_name =
          generated::is_anonymous_type(name) ? "(anonymous)" : generated::remove_file_hash(name);
      type_name = simple_name.substr(0, simple_name.find('`')) + (type_name.empty() ? "" : ".") + type_name;
    } else if (!has_owner && !extract_owner_name(name).empty()) {
      member = extract_owner_name(name);
      has_owner = true;
    }
  }
  if (member == ".ctor" || member == ".cctor") {
    return (member == ".ctor" ? "new " : "static ") + type_name + "()";
  }
  if (member.starts_with("get_") || member.starts_with("set_")) {
    return type_name + "." + member.substr(4);
  }
  return member.empty() ? type_name : type_name + "." + member + "()";
}

} // namespace td::fingerprint
