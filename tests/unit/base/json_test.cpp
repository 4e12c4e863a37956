#include "td/base/json.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

using namespace td;

TEST_CASE("only relaxed JSON allows comments and trailing commas") {
  const std::string text = R"({"a": [1, /* ], " */ ], // ,}
                               "b\\": "//\",]", })";
  CHECK(parse_json(text, JsonSyntax::relaxed).dump() == R"({"a":[1],"b\\":"//\",]"})");
  CHECK_THROWS_AS(parse_json("[1,]"), nlohmann::json::parse_error);
  CHECK(try_parse_json("[1] // comment").is_discarded());
}

TEST_CASE("relaxed JSON rejects other syntax errors") {
  for (const char* text : {"[,]", "{,}", "[1,,]", R"({"a":,})", "[1,", "[/*", "/", "\"\\"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_json(text, JsonSyntax::relaxed), nlohmann::json::parse_error);
  }
}

TEST_CASE("JSON is limited to a depth of 200") {
  CHECK(parse_json(std::string(200, '[') + std::string(200, ']')).is_array());
  CHECK(parse_json('"' + std::string(201, '[') + '"').is_string());
  CHECK_THROWS_WITH(try_parse_json(std::string(201, '[')), Catch::Contains("more than 200 deep"));
}
