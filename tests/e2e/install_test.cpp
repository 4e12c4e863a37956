// The packages that scripts/package builds.

#include "shop.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

TEST_CASE("td records and selects from its archive and from its tool package", "[package][extended]") {
  const Sandbox shop(make_shop_files());
  const std::string packages = (shop.get_outside_directory() / "packages").string();
  // The script must not reconfigure the build that other tests are using.
  const CommandResult packed =
      shop.run_program(TD_SOURCE_DIR "/scripts/package", {packages},
                       {{"TD_CMAKE_ARGS", "-DTD_FAST_BUILD=" + std::to_string(TD_FAST_BUILD)}});
  INFO(packed);
  REQUIRE(packed.exit_code == 0);
  // Without a private cache, NuGet would reuse an earlier package with the same version.
  const CommandResult installed =
      shop.run_program("sh",
                       {"-ec", R"(mkdir "../un packed"
                                                  tar -xf "$0"/td-*.tar.gz --strip-components=1 -C "../un packed"
                                                  dotnet tool install td --tool-path ../tool --source "$0")",
                        packages},
                       {{"NUGET_PACKAGES", (shop.get_outside_directory() / "cache").string()}});
  INFO(installed);
  REQUIRE(installed.exit_code == 0);

  // Unlike the other tests, this one uses the published packages and ICU, as users do.
  const platform::Environment environment{
      {"NUGET_PACKAGES", platform::get_variable("HOME").value() + "/.nuget/packages"},
      {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "0"}};
  for (const char* program : {"un packed/bin/td", "tool/td"}) {
    const std::string td = (shop.get_outside_directory() / program).string();
    INFO(td);
    check_tests(shop.run_program(td, {"record", "--full"}, environment), k_shop_classes);
    shop.edit_file("src/Shop/Prices.cs", "a + b", "a - b");
    check_tests(shop.run_program(td, {"test", "--base", "HEAD"}, environment), k_add_classes, k_add_classes);
    shop.revert_changes();
  }
  CHECK_THAT(shop.run_program("ldd", {(shop.get_outside_directory() / "un packed/bin/td").string()}).output,
             Contains("un packed/bin/../lib/td/libraries/libgit2"));
}
