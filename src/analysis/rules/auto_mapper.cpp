// AutoMapper registers the resolvers and converters that it finds. Profiles and types with AutoMapAttribute
// go into its configuration instead, which is not a part of the startup's result.

#include "library_rule.hpp"

namespace td::analysis {

namespace {

class AutoMapperRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    const std::vector<std::string_view> patterns{"AutoMapper.Profile", "AutoMapper.AutoMapAttribute"};
    return {{"AutoMapper.dll", 12, 14, patterns, true},
            {"AutoMapper.Extensions.Microsoft.DependencyInjection.dll", 12, 12, patterns, true}};
  }
};

} // namespace

const LibraryRule& get_auto_mapper_rule() {
  static const AutoMapperRule k_rule;
  return k_rule;
}

} // namespace td::analysis
