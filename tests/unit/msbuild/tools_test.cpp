#include "entry.hpp"
#include "td/msbuild/tools.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::msbuild;

TEST_CASE("MSBuild escaping round-trips") {
  CHECK(escape_for_msbuild("$(a);50%\n<é") == "%24%28a%29%3B50%25%0A<é");
  CHECK(escape_for_msbuild("a<b", "<") == "a%3Cb");
  CHECK(unescape_from_msbuild("%24%28a%29%3b50%25%0A") == "$(a);50%\n");
  CHECK(unescape_from_msbuild("100% %zz %4") == "100% %zz %4");
}

TEST_CASE("a property argument is quoted if its value contains a separator") {
  CHECK(format_property_argument("A", "b c") == "-p:A=b c");
  CHECK(format_property_argument("A", R"(b;"c")") == R"(-p:A="b;%22c%22")");
}

TEST_CASE("the dotnet executable of a target follows from MSBuildToolsPath") {
  CHECK(get_dotnet_executable({.properties = {{"MSBuildToolsPath", "/opt/net/sdk/11.0.100"}}}) ==
        "/opt/net/dotnet");
  CHECK(get_dotnet_root({}).empty());
}

TEST_CASE("a solution filter lists each project once, relative to the solution") {
  const TemporaryDirectory directory;
  const fs::path filter = write_solution_filter("/r/s/All.slnx", {"/r/A.csproj", "b/B.csproj", "/r/A.csproj"},
                                                directory.get_path());
  CHECK(filter == directory.get_path() / "All.slnf");
  CHECK(read_file(filter) ==
        R"({"solution":{"path":"/r/s/All.slnx","projects":["../A.csproj","b/B.csproj"]}})");
}

TEST_CASE("find_response_file returns the nearest Directory.Build.rsp") {
  const TemporaryDirectory directory;
  const fs::path& root = directory.get_path();
  write_file(root / "Directory.Build.rsp", "");
  write_file(root / "a/Directory.Build.rsp", "");
  CHECK(find_response_file(root / "a/b/B.csproj") == root / "a/Directory.Build.rsp");
}

TEST_CASE("MSBuild wildcards ignore case and match any depth") {
  CHECK(can_match_wildcard("src/**/*.cs", "src/A.CS"));
  CHECK(can_match_wildcard("src/**/*.cs", "src/a/b/C.cs"));
  CHECK(can_match_wildcard("data/*.*", "data/LICENSE"));
  CHECK(can_match_wildcard("pages/[id].razor", "pages/[id].razor"));
  CHECK_FALSE(can_match_wildcard("src/**/*.cs", "tests/A.cs"));
}

TEST_CASE("find_entry follows MSBuild's rules for a directory") {
  const auto find_entry_among = [](const std::vector<std::string>& names) {
    const TemporaryDirectory directory;
    for (const std::string& name : names) {
      write_file(directory.get_path() / name, "");
    }
    return find_entry({.directory = directory.get_path()}).filename();
  };
  CHECK(find_entry_among({"A.csproj", "A.sln", "B.slnf"}) == "A.sln");
  CHECK(find_entry_among({"B.slnf", "README.md"}) == "B.slnf");
  CHECK(find_entry_among({"A.csproj", "dirs.proj"}) == "dirs.proj");
  CHECK_THROWS_WITH(find_entry_among({"A.csproj", "B.sln"}), Catch::Contains("(A.csproj, B.sln)"));
  CHECK_THROWS_WITH(find_entry_among({}), Catch::Contains("no solution or project"));
}
