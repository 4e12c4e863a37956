#include "library_rule.hpp"

namespace td::analysis {

namespace {

class NodaTimeRule final : public LibraryRule {
public:
  bool is_clock_method(std::string_view method_name) const override {
    return method_name == "GetCurrentInstant";
  }
};

} // namespace

const LibraryRule& get_noda_time_rule() {
  static const NodaTimeRule k_rule;
  return k_rule;
}

} // namespace td::analysis
