#include "profiler/caller_classifier.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::tracer;

namespace {

// Classifies a stack whose frames have `roles`, innermost first. The modules are numbered from 1.
Caller classify_stack(const std::vector<ModuleRole>& roles) {
  CallerClassifier classifier;
  std::uint32_t module_number = 0;
  for (const ModuleRole role : roles) {
    if (!classifier.add_frame(++module_number, role)) {
      break;
    }
  }
  return classifier.get_caller();
}

} // namespace

TEST_CASE("the innermost frame that does not act for its caller decides the origin") {
  using enum ModuleRole;
  CHECK(classify_stack({}) == Caller{Origin::user, 0});
  CHECK(classify_stack({runtime, first_party, runner}) == Caller{Origin::user, 2});
  CHECK(classify_stack({runtime, runner, first_party}) == Caller{Origin::runner, 2});
  CHECK(classify_stack({library, runner}) == Caller{Origin::user, 1});
  CHECK(classify_stack({runtime, scanner, first_party}) == Caller{Origin::scanner, 2});
  CHECK(classify_stack({incidental, first_party}) == Caller{Origin::incidental, 1});
  CHECK(classify_stack({runtime, watched_library, first_party}) == Caller{Origin::watched_library, 2});
  CHECK(classify_stack({process_launcher, runner}) == Caller{Origin::runner, 1});
}

TEST_CASE("an assertion framework acts for its caller, and as the runner if it has none") {
  using enum ModuleRole;
  CHECK(classify_stack({assertion_framework, first_party}) == Caller{Origin::user, 1});
  CHECK(classify_stack({assertion_framework, runtime}) == Caller{Origin::runner, 1});
}
