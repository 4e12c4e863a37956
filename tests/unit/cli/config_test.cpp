#include "td/cli/config.hpp"

#include <catch2/catch.hpp>

using namespace td;
using Catch::Contains;

namespace {

selection::Rules parse_rules(const std::string& bytes) {
  const TemporaryDirectory directory;
  write_file(directory.get_path() / "td.json", bytes);
  commands::Options options;
  cli::read_config(directory.get_path() / "td.json", options);
  return options.rules;
}

} // namespace

TEST_CASE("td.json is read with a BOM, comments, trailing commas and as UTF-16") {
  const std::u16string utf16_text = u"\uFEFF{\"noBuild\": [\"é\"]}\r\n";
  for (const std::string& bytes :
       {std::string("\xEF\xBB\xBF{\r\n// A comment.\r\n\"NOBUILD\": [\" é \",], /* Another, last. */ }"),
        std::string(reinterpret_cast<const char*>(utf16_text.data()), utf16_text.size() * 2)}) {
    CHECK(parse_rules(bytes).no_build == std::vector<std::string>{"é"});
  }
}

TEST_CASE("an error in td.json names its cause") {
  CHECK_THROWS_WITH(parse_rules(R"({"alwaysRun": "A"})"),
                    Contains("td.json") && Contains("alwaysRun") && Contains("array"));
  CHECK_THROWS_WITH(parse_rules(R"({"links": [{"paths": ["a"]}]})"), Contains("both"));
  CHECK_THROWS_WITH(parse_rules(R"({"noBuild": [], "nobuild": []})"), Contains("duplicate key"));
  CHECK_THROWS_WITH(parse_rules("{\n\"noBuild\": [;]}"), Contains("line 2"));
  CHECK_THROWS_WITH(parse_rules(std::string(100'000, '[')), Contains("200 deep"));
  CHECK_THROWS_WITH(parse_rules(std::string(2'000'000, ' ')), Contains("1 MiB"));
}

TEST_CASE("dotnetTestArgs apply in the repository's root, unless the command line has arguments") {
  const TemporaryDirectory directory;
  write_file(directory.get_path() / "td.json", R"({"dotnetTestArgs": ["Shop.sln", "--filter", "A = b c"]})");
  commands::Options configured{.directory = "/subdirectory"};
  cli::read_config(directory.get_path() / "td.json", configured);
  CHECK(configured.dotnet_arguments == std::vector<std::string>{"Shop.sln", "--filter", "A = b c"});
  CHECK(configured.directory == directory.get_path());
  commands::Options overridden{.directory = "/subdirectory", .dotnet_arguments = {"Other.sln"}};
  cli::read_config(directory.get_path() / "td.json", overridden);
  CHECK(overridden.dotnet_arguments == std::vector<std::string>{"Other.sln"});
  CHECK(overridden.directory == "/subdirectory");
  CHECK_THROWS_WITH(parse_rules(R"({"dotnetTestArgs": "-c Release"})"),
                    Contains("dotnetTestArgs") && Contains("array"));
}
