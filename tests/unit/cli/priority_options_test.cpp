#include "priority_options.hpp"
#include "td/base/error.hpp"

#include <catch2/catch.hpp>

using namespace td;

TEST_CASE("a budget is a positive time or a percentage") {
  commands::PriorityOptions options;
  for (const auto& [text, expected] : std::map<std::string, std::string>{{"10%", "10%"},
                                                                         {" 2.50 % ", "2.5%"},
                                                                         {"100%", "100%"},
                                                                         {"90", "90s"},
                                                                         {"1.5M", "90s"},
                                                                         {"2min", "120s"},
                                                                         {"1h", "3600s"}}) {
    REQUIRE(cli::parse_budget(text, options));
    CHECK(options.budget_text == expected);
    CHECK(options.budget->suite_ratio.has_value() != options.budget->wall_time.has_value());
  }
  for (const char* text :
       {"", "%", "0", "0%", "-1s", "101%", "5 days", "nan", "inf", "1,5m", "10%%", "99999999h"}) {
    CAPTURE(text);
    CHECK_FALSE(cli::parse_budget(text, options));
  }
}

TEST_CASE("--remaining needs a budget, which a plan may supply") {
  const TemporaryDirectory directory;
  const fs::path plan_file = directory.get_path() / "plan.json";
  write_file(plan_file, R"({"budget": {"limit": "10%"}, "projects": [
      {"project": "P", "framework": "F", "classes": [{"name": "A", "budgeted": true}, {"name": "B"}]},
      {"project": "Q", "framework": "F", "budgeted": true, "classes": []}]})");
  commands::Options options{.priority = {.is_remaining = true}};
  CHECK_THROWS_AS(cli::resolve_priority_options({}, options), UsageError);
  cli::resolve_priority_options(plan_file, options);
  REQUIRE(options.priority.budgeted_classes.value().size() == 2);
  CHECK(options.priority.budgeted_classes->at(0).name == "A");
  CHECK(options.priority.budgeted_classes->at(1).name.empty());
  CHECK(options.recording.is_budgeted);

  cli::parse_budget("5m", options.priority);
  CHECK_THROWS_WITH(cli::resolve_priority_options(plan_file, options),
                    Catch::Contains("has a budget of 10%"));
}
