#include "td/frameworks/test_names.hpp"

#include "td/base/text.hpp"

#include <map>

namespace td::frameworks {

namespace {

constexpr int k_max_nesting_depth = 64;

StringList read_type_names(const assembly::Metadata& metadata) {
  namespace column = assembly::column;
  std::map<assembly::Token, assembly::Token> enclosing;
  for (const assembly::Token row : metadata.get_rows(assembly::Table::nested_class)) {
    enclosing[metadata.get_token(row, column::nested_class)] =
        metadata.get_token(row, column::nested_enclosing);
  }
  StringList names;
  for (assembly::Token type : metadata.get_rows(assembly::Table::type_def)) {
    std::string name(metadata.get_string(type, column::type_name));
    for (int depth = 0; enclosing.contains(type) && depth < k_max_nesting_depth; ++depth) {
      type = enclosing[type];
      name = std::string(metadata.get_string(type, column::type_name)) + "+" + name;
    }
    const std::string namespace_name(metadata.get_string(type, column::type_namespace));
    names.push_back(namespace_name.empty() ? name : namespace_name + "." + name);
  }
  return names;
}

// Returns the index after the bracketed group that starts at `start` in `text`, or the size of `text`.
std::size_t skip_group(std::string_view text, std::size_t start) {
  const char open = text[start];
  const char close = open == '(' ? ')' : '>';
  int depth = 0;
  char quote = 0;
  for (std::size_t index = start; index < text.size(); ++index) {
    const char character = text[index];
    if (quote != 0) {
      index += character == '\\' ? 1 : 0;
      quote = character == quote ? '\0' : quote;
    } else if (character == '"' || character == '\'') {
      quote = character;
    } else if (character == open) {
      ++depth;
    } else if (character == close && --depth == 0) {
      return index + 1;
    }
  }
  return text.size();
}

int count_type_arguments(std::string_view group) {
  int count = 1;
  for (std::size_t index = 1; index < group.size();
       index = group[index] == '<' ? skip_group(group, index) : index + 1) {
    count += group[index] == ',' ? 1 : 0;
  }
  return count;
}

} // namespace

AssemblyNames read_assembly_names(const assembly::Metadata& metadata) {
  AssemblyNames names{read_type_names(metadata)};
  for (const assembly::Token method : metadata.get_rows(assembly::Table::method_def)) {
    names.methods.emplace(metadata.get_string(method, assembly::column::method_name));
  }
  return names;
}

TestNameResolver::TestNameResolver(AssemblyNames names) : m_methods(std::move(names.methods)) {
  for (const std::string& name : names.types) {
    std::string base_name;
    int arity = 0;
    for (const std::string& part : split(name, '+')) {
      const std::size_t tick = part.find('`');
      arity +=
          tick == std::string::npos ? 0 : static_cast<int>(std::strtol(part.c_str() + tick + 1, nullptr, 10));
      base_name += (base_name.empty() ? "" : "+") + part.substr(0, tick);
    }
    m_types.emplace(name, std::pair(name, 0));
    if (arity > 0) {
      m_types.emplace(base_name, std::pair(name, arity));
    }
  }
}

std::string TestNameResolver::parse_method_name(std::string_view suffix) const {
  return std::string(suffix.substr(0, suffix.find_first_of("(<", 1)));
}

TestIdentity TestNameResolver::make_identity(std::string_view full_name, std::size_t dot,
                                             const std::string& class_name, bool is_type) const {
  const std::string suffix(full_name.substr(dot + 1));
  const std::string method = m_methods.contains(suffix) ? suffix : parse_method_name(suffix);
  return {class_name, std::string(full_name.substr(0, dot)), method, is_type, m_methods.contains(method)};
}

std::optional<TestIdentity> TestNameResolver::find_by_type_name(std::string_view full_name) const {
  // An F# type name can contain brackets, so the first pass treats them as ordinary characters.
  for (const bool skip_groups : {false, true}) {
    std::string base_name;
    int arity = 0;
    for (std::size_t index = 0; index < full_name.size(); ++index) {
      const char character = full_name[index];
      if (skip_groups && (character == '(' || character == '<')) {
        const std::size_t end = skip_group(full_name, index);
        arity += character == '<' ? count_type_arguments(full_name.substr(index, end - index)) : 0;
        index = end - 1;
        continue;
      }
      const std::size_t dot = character == '(' ? skip_group(full_name, index) : index;
      const bool may_end = full_name.substr(dot).starts_with('.');
      for (auto [type, end] = m_types.equal_range(may_end ? base_name : ""); type != end; ++type) {
        if (type->second.second == arity) {
          return make_identity(full_name, dot, type->second.first, true);
        }
      }
      // Reflection escapes a comma or bracket in a type's name.
      base_name.append(character == '\\' ? 0 : 1, character);
    }
  }
  return std::nullopt;
}

TestIdentity TestNameResolver::resolve_name(std::string_view full_name) const {
  // An empty namespace can leave a leading dot.
  full_name.remove_prefix(full_name.starts_with('.') ? 1 : 0);
  if (std::optional<TestIdentity> identity = find_by_type_name(full_name)) {
    return *identity;
  }
  std::size_t last_dot = std::string_view::npos;
  for (std::size_t index = 0; index < full_name.size();
       index = full_name[index] == '(' ? skip_group(full_name, index) : index + 1) {
    last_dot = full_name[index] == '.' ? index : last_dot;
  }
  return last_dot == std::string_view::npos
             ? TestIdentity{std::string(full_name), std::string(full_name), std::string(full_name)}
             : make_identity(full_name, last_dot, std::string(full_name.substr(0, last_dot)), false);
}

} // namespace td::frameworks
