#include "td/test_config/json.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::test_config;

TEST_CASE("a message is rejected only if it is nested more than 200 deep") {
  const auto make_message = [](std::size_t depth, const std::string& value) {
    return std::string(depth, '[') + value + std::string(depth, ']');
  };
  CHECK(to_json_text(parse_message(make_message(200, "1"))) == make_message(200, "1"));
  CHECK_THROWS_WITH(parse_message(make_message(201, "1")), Catch::Contains("more than 200 deep"));
  // The unpaired surrogate ends the first parse before the nesting.
  CHECK_THROWS_WITH(parse_message(R"(["\ud800",)" + make_message(201, "1") + "]"),
                    Catch::Contains("more than 200 deep"));
  CHECK_THROWS_WITH(parse_message("[1,"), Catch::Contains("not JSON"));
}
