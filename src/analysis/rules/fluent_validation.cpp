// FluentValidation's AddValidatorsFromAssembly registers each validator that its public AssemblyScanner
// finds.

#include "library_rule.hpp"

namespace td::analysis {

namespace {

class FluentValidationRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    return {{.file_name = "FluentValidation.dll",
             .min_version = 11,
             .max_version = 12,
             .registers_services = true}};
  }

  TypeUsage classify_type(std::string_view type_name) const override {
    return type_name == "FluentValidation.AssemblyScanner" ? TypeUsage::scanned_types : TypeUsage::unknown;
  }

  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return file_name == "FluentValidation.DependencyInjectionExtensions.dll" &&
           usage == TypeUsage::scanned_types;
  }
};

} // namespace

const LibraryRule& get_fluent_validation_rule() {
  static const FluentValidationRule k_rule;
  return k_rule;
}

} // namespace td::analysis
