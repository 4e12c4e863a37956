#include "td/selection/rules.hpp"

#include <catch2/catch.hpp>

using namespace td;

TEST_CASE("path patterns accept the forms of other tools") {
  for (const char* pattern :
       {"db", "db/", "./db", "/db", "db\\", "db/**", "**/*.sql", "*.sql", "db/**/*.sql"}) {
    INFO(pattern);
    CHECK(selection::matches_path({pattern}, "db/init.sql"));
    CHECK_FALSE(selection::matches_path({pattern}, "dbx/init.cs"));
  }
}

TEST_CASE("a bracket in a pattern is literal") {
  CHECK(selection::matches_path({"pages/[id]"}, "pages/[id]/index.razor"));
  CHECK(selection::matches_path({"**/[*].razor"}, "pages/[id].razor"));
  CHECK_FALSE(selection::matches_path({"pages/[id]"}, "pages/i"));
  const selection::Rules rules{.always_run = {"Tests`1[Int32]", R"(Tests.a\, b)"}};
  CHECK(selection::find_rule_reason(rules, "Tests`1[Int32]", {}).has_value());
  CHECK(selection::find_rule_reason(rules, R"(Tests.a\, b)", {}).has_value());
  CHECK_FALSE(selection::find_rule_reason(rules, "Tests`1I", {}).has_value());
}

TEST_CASE("each class pattern that matches no class is found") {
  const selection::Rules rules{.always_run = {"Shop.*", "cartTests"}, .links = {{{"db"}, {"Shop.Former"}}}};
  const std::vector<selection::UnmatchedPattern> unmatched =
      selection::find_unmatched_patterns(rules, {"Shop.CartTests"});
  REQUIRE(unmatched.size() == 2);
  CHECK(unmatched[0].key == "alwaysRun");
  CHECK(unmatched[0].similar_class == "Shop.CartTests");
  CHECK(unmatched[1].pattern == "Shop.Former");
  CHECK_FALSE(unmatched[1].similar_class.has_value());
}
