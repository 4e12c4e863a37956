// Decides whether attributes skip a test unconditionally. A result names only its method, not its overload or
// data row, so all overloads and all rows must be skipped. Anything undecidable counts as a run-time skip.

#include "skip_attributes.hpp"

#include "attribute_arguments.hpp"
#include "td/analysis/test_classes.hpp"
#include "td/assembly/signature.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/framework_types.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace td::analysis {

namespace {

constexpr int k_max_assembly_depth = 16;
constexpr std::uint32_t k_new_slot = 0x100; // MethodAttributes: a virtual method that overrides nothing.

struct Attribute {
  std::string type_name;
  const SkipTraits* traits = nullptr; // The traits of the framework that defines the attribute. Never null.
  bool is_decoded = false;
  bool has_skip_reason = false;
  bool has_condition = false;
  std::optional<bool> is_explicit;

  bool is_test_attribute() const { return has_any_suffix(traits->test_attribute_suffixes, type_name); }
  bool has_unconditional_skip() const { return has_skip_reason && !has_condition; }
};

Attribute read_attribute(FrameworkTraitsList frameworks, const Metadata& metadata, Token row) {
  const Token constructor = metadata.get_token(row, column::attribute_constructor);
  const auto arguments =
      decode_named_arguments(metadata.get_blob(constructor, constructor.get_table() == Table::member_ref
                                                                ? column::member_ref_signature
                                                                : column::method_signature),
                             metadata.get_blob(row, column::attribute_value));
  const std::string type_name = get_full_name(metadata, fingerprint::get_attribute_type(metadata, row));
  const SkipTraits& traits = find_skip_traits(frameworks, type_name);
  Attribute attribute{type_name, &traits, arguments.has_value()};
  for (const auto& [name, value] : arguments.value_or(std::vector<NamedArgument>())) {
    const Bytes* text = std::get_if<Bytes>(&value);
    if (contains_name(traits.reason_arguments, name)) {
      attribute.has_skip_reason = text != nullptr && !text->empty();
    } else if (contains_name(traits.condition_arguments, name)) {
      attribute.has_condition = attribute.has_condition || text != nullptr;
    } else if (const bool* is_set = std::get_if<bool>(&value);
               is_set != nullptr && contains_name(traits.explicit_arguments, name)) {
      attribute.is_explicit = *is_set;
      attribute.has_skip_reason = attribute.has_skip_reason && !traits.does_explicit_override_reason;
    }
  }
  return attribute;
}

// Returns the attributes of `method`, except those of the System namespace, which the compiler adds.
std::vector<Attribute> read_attributes(FrameworkTraitsList frameworks, const Metadata& metadata,
                                       Token method) {
  std::vector<Attribute> attributes;
  for (const Token row : metadata.find_rows(column::attribute_parent, method)) {
    if (Attribute attribute = read_attribute(frameworks, metadata, row);
        !attribute.type_name.starts_with("System.")) {
      attributes.push_back(std::move(attribute));
    }
  }
  return attributes;
}

bool is_method_skip(const Attribute& attribute) {
  if (attribute.is_test_attribute()) {
    return attribute.has_unconditional_skip() ||
           (attribute.is_explicit == true &&
            has_any_suffix(attribute.traits->single_case_attribute_suffixes, attribute.type_name));
  }
  return contains_name(attribute.traits->skip_attributes, attribute.type_name) && attribute.is_decoded &&
         !attribute.has_condition;
}

bool are_all_rows_skipped(const std::vector<Attribute>& attributes) {
  const auto theory = std::ranges::find_if(attributes, &Attribute::is_test_attribute);
  const bool is_explicit_theory = theory != attributes.end() && theory->is_explicit == true;
  // A data row inherits the conditions of its test attribute.
  const bool is_conditional_theory = theory != attributes.end() && theory->has_condition;
  bool has_rows = false;
  for (const Attribute& attribute : attributes) {
    if (contains_name(attribute.traits->rowless_attributes, attribute.type_name)) {
      continue;
    }
    const bool is_skipped = (attribute.has_unconditional_skip() && !is_conditional_theory) ||
                            (attribute.is_explicit.value_or(is_explicit_theory) && !attribute.has_condition);
    if (!contains_name(attribute.traits->row_attributes, attribute.type_name) || !attribute.is_decoded ||
        !is_skipped) {
      return false;
    }
    has_rows = true;
  }
  return has_rows;
}

struct OverloadCounts {
  std::size_t skipped_count = 0; // Counts only overloads in the test assembly.
  std::size_t runnable_count = 0;
  bool has_parameterless_override = false;
};

// Counts the possible tests named `method_name` in the type `type_name` of `assembly_path` and in its base
// types, following them into other first-party assemblies. `depth` is 0 for the test assembly.
void count_overloads(AssemblyCache& cache, const fs::path& assembly_path, const std::string& type_name,
                     const std::string& method_name, int depth, OverloadCounts& counts) {
  AssemblyFingerprint* assembly = cache.load_assembly(assembly_path);
  if (assembly == nullptr || depth > k_max_assembly_depth) {
    return;
  }
  const Metadata& metadata = assembly->get_metadata();
  const Token derived_type = assembly->get_token_hasher().find_type(TokenHasher::get_type_key(type_name));
  for (const Token type : fingerprint::list_base_types(metadata, derived_type)) {
    if (type.get_table() == Table::type_ref) {
      const Token scope = metadata.get_token(get_nesting(metadata, type).back(), column::type_ref_scope);
      if (scope.get_table() == Table::assembly_ref) {
        const std::string file_name =
            std::string(metadata.get_string(scope, column::assembly_ref_name)) + ".dll";
        count_overloads(cache, assembly_path.parent_path() / file_name, get_full_name(metadata, type),
                        method_name, depth + 1, counts);
      }
    }
    for (const Token method : type.get_table() == Table::type_def
                                  ? metadata.get_list(type, column::type_methods)
                                  : assembly::Rows()) {
      if (get_member_name(metadata, method) != method_name) {
        continue;
      }
      const std::vector<Attribute> attributes = read_attributes(assembly->get_frameworks(), metadata, method);
      // An override without attributes can inherit the test attribute without the skip attribute.
      const std::uint32_t flags = metadata.get_number(method, column::method_flags);
      const bool is_virtual = (flags & assembly::flag::method_virtual) != 0;
      // Only a method without parameters can be matched to its override without resolving signatures.
      if (is_virtual &&
          assembly::count_parameters(metadata.get_blob(method, column::method_signature)) == 0 &&
          std::exchange(counts.has_parameterless_override, (flags & k_new_slot) == 0)) {
        continue;
      }
      if (std::ranges::any_of(attributes, is_method_skip) || are_all_rows_skipped(attributes)) {
        counts.skipped_count += depth == 0 ? 1 : 0;
      } else if (!attributes.empty() || is_virtual) {
        ++counts.runnable_count;
      }
    }
  }
}

} // namespace

const SkipTraits& find_skip_traits(FrameworkTraitsList frameworks, std::string_view type_name) {
  static const SkipTraits k_empty_traits;
  const auto found = std::ranges::find_if(frameworks, [&](const FrameworkTraits& traits) {
    return !traits.skips.namespace_prefix.empty() && type_name.starts_with(traits.skips.namespace_prefix);
  });
  return found == frameworks.end() ? k_empty_traits : found->skips;
}

bool is_skipped_in_source(BuildOutput& build, const std::string& class_name, const std::string& method) {
  OverloadCounts counts;
  count_overloads(build.get_cache(), build.get_test_assembly(), class_name, method, 0, counts);
  return counts.skipped_count > 0 && counts.runnable_count == 0;
}

} // namespace td::analysis
