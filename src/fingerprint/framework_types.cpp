#include "td/fingerprint/framework_types.hpp"

#include <algorithm>
#include <set>

namespace td::fingerprint {

namespace {

bool is_hook_attribute(FrameworkTraitsList frameworks, const Metadata& metadata, Token attribute) {
  const Token type = get_attribute_type(metadata, attribute);
  const auto has_hook_arguments = [&](const FrameworkTraits& traits) {
    return traits.is_hook_attribute != nullptr &&
           traits.is_hook_attribute(get_type_name(metadata, type),
                                    metadata.get_blob(attribute, column::attribute_value));
  };
  return std::ranges::any_of(frameworks, has_hook_arguments) ||
         has_matching_base_type(metadata, type, [&](Token base) {
           return is_in_any_framework(frameworks, &FrameworkTraits::hook_attribute_suffixes, has_any_suffix,
                                      get_type_name(metadata, base));
         });
}

} // namespace

std::vector<Token> find_framework_hooks(FrameworkTraitsList frameworks, const Metadata& metadata) {
  std::set<Token> hooks;
  for (const Token attribute : metadata.get_rows(Table::custom_attribute)) {
    const Token parent = metadata.get_token(attribute, column::attribute_parent);
    if ((parent.get_table() == Table::type_def || parent.get_table() == Table::method_def) &&
        is_hook_attribute(frameworks, metadata, attribute)) {
      hooks.insert(parent);
    }
  }
  for (const Token row : metadata.get_rows(Table::method_semantics)) {
    // A static property is assigned before any test runs.
    const Token accessor = metadata.get_token(row, column::semantics_method);
    if ((metadata.get_number(accessor, column::method_flags) & flag::member_static) != 0 &&
        is_injected_property(frameworks, metadata, metadata.get_token(row, column::semantics_association))) {
      hooks.insert(accessor);
    }
  }
  return {hooks.begin(), hooks.end()};
}

bool is_injected_property(FrameworkTraitsList frameworks, const Metadata& metadata, Token property) {
  for (const Token attribute : metadata.find_rows(column::attribute_parent, property)) {
    const std::string_view name = get_attribute_name(metadata, attribute);
    if (std::ranges::any_of(frameworks, [&](const FrameworkTraits& traits) {
          return traits.is_injection_attribute != nullptr && traits.is_injection_attribute(name);
        })) {
      return true;
    }
  }
  return false;
}

bool is_framework_generated(FrameworkTraitsList frameworks, const Metadata& metadata, Token type) {
  const Token outermost = get_nesting(metadata, type).back();
  return std::ranges::any_of(frameworks, [&](const FrameworkTraits& traits) {
    return traits.is_generated_type != nullptr &&
           traits.is_generated_type(get_namespace(metadata, outermost), get_type_name(metadata, outermost));
  });
}

std::vector<Token> list_base_types(const Metadata& metadata, Token type) {
  std::vector<Token> types;
  while (type && types.size() < k_max_inheritance_depth) {
    types.push_back(type);
    type = type.get_table() == Table::type_def
               ? get_generic_definition(metadata, metadata.get_token(type, column::type_extends))
               : Token();
  }
  return types;
}

bool has_matching_base_type(const Metadata& metadata, Token type, const std::function<bool(Token)>& matches) {
  return std::ranges::any_of(list_base_types(metadata, type), matches);
}

} // namespace td::fingerprint
