#include "td/analysis/test_classes.hpp"

#include "imports.hpp"
#include "td/assembly/structure.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/framework_types.hpp"

namespace td::analysis {

namespace {

bool may_declare_tests(const Metadata& metadata, Token type) {
  if (type.get_table() != Table::type_def) {
    return !get_namespace(metadata, type).starts_with("System");
  }
  for (const Token method : metadata.get_list(type, column::type_methods)) {
    for (const Token attribute : metadata.find_rows(column::attribute_parent, method)) {
      if (!get_namespace(metadata, fingerprint::get_attribute_type(metadata, attribute))
               .starts_with("System")) {
        return true;
      }
    }
  }
  return false;
}

} // namespace

std::vector<std::string> list_possible_test_classes(BuildOutput& build) {
  constexpr std::uint32_t k_sealed = 0x100; // An abstract sealed class is static, and can contain tests.
  AssemblyFingerprint* tests = build.get_cache().load_assembly(build.get_test_assembly());
  std::vector<std::string> names;
  for (const Token type :
       tests == nullptr ? assembly::Rows() : tests->get_metadata().get_rows(Table::type_def)) {
    const Metadata& metadata = tests->get_metadata();
    const std::uint32_t flags = metadata.get_number(type, column::type_flags);
    if ((flags & (flag::type_abstract | k_sealed)) != flag::type_abstract &&
        !tests->get_token_hasher().is_generated(type) &&
        !fingerprint::is_framework_generated(tests->get_frameworks(), metadata, type) &&
        fingerprint::has_matching_base_type(
            metadata, type, [&](Token level) { return may_declare_tests(metadata, level); })) {
      names.push_back(get_full_name(metadata, type));
    }
  }
  return names;
}

} // namespace td::analysis
