// Text encodings that editors produce, non-ASCII paths and a localized dotnet.

#include "shop.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

std::string to_utf8_with_bom(const std::string& text) {
  return "\xEF\xBB\xBF" + replace_all(text, "\n", "\r\n");
}

// Returns the ASCII string `text` as little-endian UTF-16, with a byte order mark and CRLF line endings.
std::string to_utf16(const std::string& text) {
  std::string bytes = "\xFF\xFE";
  for (const char character : replace_all(text, "\n", "\r\n")) {
    bytes += {character, '\0'};
  }
  return bytes;
}

} // namespace

TEST_CASE("byte order marks, UTF-16, comments, accents and a Turkish dotnet change nothing",
          "[slow][extended]") {
  const bool uses_utf16 = GENERATE(false, true);
  CAPTURE(uses_utf16);
  const auto encode_text = uses_utf16 ? to_utf16 : to_utf8_with_bom;
  Files files = make_shop_files();
  files["Shop.slnx"] = encode_text("<!-- All. -->\n" + replace_all(files["Shop.slnx"], "/Shop", "\\Shop"));
  files["Old.SLN"] = "On Linux, dotnet does not take this for a solution.";
  files["global.json"] = to_utf8_with_bom("{\n // Any SDK.\n \"test\": { \"runner\": \"vstest\" }\n}\n");
  files["td.json"] = encode_text("{\n /* Slow to break. */ \"AlwaysRun\": [\"Limit\"]\n}\n");
  files["à moi.RunSettings"] = encode_text(R"(<RunSettings><!-- Not this. --><RunConfiguration>
      <TestCaseFilter>FULLYQUALIFIEDNAME!~total</TestCaseFilter></RunConfiguration></RunSettings>)");
  files["src/Shop/Işık ölçer.cs"] = encode_text("public class Light { public static int One() => 1; }\n");
  files["tests/Shop.Tests/More.cs"] =
      make_xunit_class("IşıkİçinI", "Light.One() == 1") + make_xunit_class("Unaffected", "true");
  const Sandbox shop(files, "mon dépôt");
  fs::create_directory(shop.get_outside_directory() / "geçici yer");
  // The locale is independent of the encoding, and rules out the build servers, so only one encoding has it.
  const platform::Environment environment =
      uses_utf16
          ? platform::Environment()
          : disable_build_servers({{"LC_ALL", "tr_TR.UTF-8"},
                                   {"DOTNET_CLI_UI_LANGUAGE", "tr"},
                                   {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "0"},
                                   {"TMPDIR", (shop.get_outside_directory() / "geçici yer").string()}});
  const auto run_td = [&](const Strings& arguments) {
    return shop.run_td(concatenate_strings(arguments, {"--", "--settings", "à moi.RunSettings"}),
                       environment);
  };
  shop.build_solution();
  check_tests(run_td({"record"}), {"Adding", "IşıkİçinI", "Limit", "Unaffected"});

  shop.edit_file("src/Shop/Prices.cs", "a + b", "a - b");
  shop.write_file("src/Shop/Işık ölçer.cs",
                  encode_text("public class Light { public static int One() => 2; }\n"));
  const CommandResult tested = run_td({"test", "--base", "HEAD"});
  check_tests(tested, {"Adding", "IşıkİçinI", "Limit"}, {"Adding", "IşıkİçinI"});
  CHECK_THAT(tested.output, Contains("3 of 4 classes") && !Contains("were run without it"));

  shop.edit_file("src/Shop/Prices.cs", "a - b", "a - c");
  const CommandResult failed_build = run_td({"test", "--base", "HEAD"});
  CHECK(failed_build.exit_code == 1);
  CHECK_THAT(failed_build.output, Contains("build failed") && Contains("CS0103"));
}
