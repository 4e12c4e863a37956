// Scrutor registers the types that pass a scan's filters, and its decorators replace the descriptors of one
// service type.

#include "library_rule.hpp"

namespace td::analysis {

namespace {

class ScrutorRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    return {{.file_name = "Scrutor.dll", .min_version = 4, .max_version = 7, .registers_services = true}};
  }

  CallEffect classify_call(std::string_view type_name, std::string_view method_name) const override {
    return type_name == "Microsoft.Extensions.DependencyInjection.ServiceCollectionExtensions" &&
                   method_name == "Decorate"
               ? CallEffect::service
               : CallEffect::unknown;
  }
};

} // namespace

const LibraryRule& get_scrutor_rule() {
  static const ScrutorRule k_rule;
  return k_rule;
}

} // namespace td::analysis
