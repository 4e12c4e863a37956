#include "type_hierarchy.hpp"

#include <algorithm>

namespace td::analysis {

TypeHierarchy::Library::Library(const fs::path& path) : file(path), image(file.get_bytes()) {
  for (const Token type : image.get_metadata().get_rows(Table::type_def)) {
    types.emplace(get_full_name(image.get_metadata(), type), type);
  }
}

const TypeHierarchy::Library* TypeHierarchy::find_library(std::string_view name) {
  const auto [entry, is_new] = m_libraries.try_emplace(std::string(name));
  if (const fs::path path = m_directory / (entry->first + ".dll"); is_new && fs::is_regular_file(path)) {
    entry->second = std::make_unique<Library>(path);
  }
  return entry->second.get();
}

bool TypeHierarchy::may_match(const Metadata& metadata, Token type,
                              const std::vector<std::string>& patterns) {
  std::vector<std::pair<const Metadata*, Token>> pending{{&metadata, type}};
  std::set<std::pair<const Metadata*, Token>> visited;
  while (!pending.empty()) {
    const auto [owner, next] = pending.back();
    pending.pop_back();
    if (!next || !visited.emplace(owner, next).second) {
      continue;
    }
    const std::string name = get_full_name(*owner, next);
    if (std::ranges::any_of(patterns,
                            [&](const std::string& pattern) { return name.find(pattern) != name.npos; })) {
      return true;
    }
    if (next.get_table() == Table::type_def) {
      for (const Token parent : get_base_types(*owner, next)) {
        pending.emplace_back(owner, get_generic_definition(*owner, parent));
      }
      for (const Token attribute : owner->find_rows(column::attribute_parent, next)) {
        pending.emplace_back(
            owner, get_declaring_type(*owner, owner->get_token(attribute, column::attribute_constructor)));
      }
      continue;
    }
    const Token scope = owner->get_token(get_nesting(*owner, next).back(), column::type_ref_scope);
    const Library* library = scope.get_table() == Table::assembly_ref
                                 ? find_library(owner->get_string(scope, column::assembly_ref_name))
                                 : nullptr;
    if (library != nullptr && library->types.contains(name)) {
      pending.emplace_back(&library->image.get_metadata(), library->types.at(name));
    } else if (!name.starts_with("System.") && !name.starts_with("Microsoft.")) {
      return true; // It is not in a shared framework, so its ancestors are unknown.
    }
  }
  return false;
}

std::vector<Token> TypeHierarchy::find_matching_types(AssemblyFingerprint& assembly,
                                                      const std::vector<std::string>& patterns) {
  std::vector<Token> types;
  for (const Token type :
       patterns.empty() ? assembly::Rows() : assembly.get_metadata().get_rows(Table::type_def)) {
    if (!assembly.get_token_hasher().is_generated(type) &&
        may_match(assembly.get_metadata(), type, patterns)) {
      types.push_back(type);
    }
  }
  return types;
}

} // namespace td::analysis
