#include "startup/route_template.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace td;

namespace {

bool may_match_path(std::string_view text, std::string_view path, std::string_view substituted_text = {}) {
  return analysis::parse_route_template(text, substituted_text.empty() ? text : substituted_text)
      .may_match(encode_request_path(path));
}

} // namespace

TEST_CASE("a route template excludes the paths with another literal or another length") {
  CHECK_FALSE(may_match_path("/items/{id}", "/orders/1"));
  CHECK_FALSE(may_match_path("/items/{id}", "/items/1/lines"));
  CHECK_FALSE(may_match_path("items/all", "/items"));
  CHECK_FALSE(may_match_path("/", "/items"));
  CHECK_FALSE(may_match_path("files/{*path}", "/items/a/b"));
  CHECK_FALSE(may_match_path("{controller}/{action}", "/Cart/Add", "Home/Index"));
}

TEST_CASE("a route template includes each path that routing can match") {
  CHECK(may_match_path("~/Items/{id:int}", "/ITEMS/1/"));
  CHECK(may_match_path("/", ""));
  CHECK(may_match_path("/café", "/CAFÉ"));
  CHECK(may_match_path("{controller=Home}/{action=Index}/{id?}", "/", "Home/Index/{id?}"));
  CHECK(may_match_path("a/{name:regex(^x/y|z$)}/b", "/a/z/b"));
  CHECK(may_match_path("a/{{literal}}/b", "/a/{literal}/b"));
  CHECK(may_match_path("files/{**path}", "/files//a/b"));
  CHECK(may_match_path("{name}.{extension?}", "/readme"));
}

TEST_CASE("a path that is generated from a template matches it") {
  // Each pair is a segment of a template, and text that it matches.
  const std::vector<std::pair<std::string, std::string>> segments{
      {"items", "iTems"}, {"über", "ÜBER"},   {"{id}", "7"},    {"{id:regex(a/b|c)}", "c"},
      {"{a}-{b}", "x-y"}, {"v{n:int}", "v2"}, {"{{x}}", "{x}"}, {"{id:regex(^\\d{{3}}$)}", "123"}};
  std::mt19937 random(15);
  for (int iteration = 0; iteration < 2000; ++iteration) {
    std::string text;
    std::string path;
    for (auto count = random() % 5; count > 0; --count) {
      const auto& [segment, value] = segments[random() % segments.size()];
      text += "/" + segment;
      path += "/" + value;
    }
    const auto ending = random() % 4;
    text += ending == 0 ? "/{*rest}" : ending == 1 ? "/{page=1}" : "";
    path += ending == 0 ? "/a/b" : ending == 2 ? "/" : "";
    CAPTURE(text, path);
    REQUIRE(may_match_path(text, path));
  }
}
