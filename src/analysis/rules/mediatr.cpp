// MediatR registers the handlers, processors and behaviors that it finds, and later resolves them by their
// service types.

#include "library_rule.hpp"

namespace td::analysis {

namespace {

class MediatRRule final : public LibraryRule {
public:
  std::vector<Scanner> get_scanners() const override {
    return {{.file_name = "MediatR.dll", .min_version = 12, .max_version = 12, .registers_services = true}};
  }
};

} // namespace

const LibraryRule& get_mediatr_rule() {
  static const MediatRRule k_rule;
  return k_rule;
}

} // namespace td::analysis
