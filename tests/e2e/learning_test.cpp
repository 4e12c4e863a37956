// `td test --record` and `td watch`, which store the traces of the classes that they run.

#include "shop.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

#include <csignal>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// Returns the output of `child` up to `text`. Fails the test if `child` exits first.
std::string wait_for_output(platform::Child& child, const std::string& text) {
  constexpr Seconds k_timeout = std::chrono::minutes(5);
  std::string output;
  for (const Stopwatch stopwatch; output.find(text) == std::string::npos;) {
    const bool has_exited = child.wait_for(Seconds(0.02)).has_value();
    output += child.take_output();
    INFO("expected " << text << " in:\n" << output);
    REQUIRE_FALSE((has_exited || stopwatch.get_elapsed() > k_timeout));
  }
  return output;
}

} // namespace

TEST_CASE("with --record a later push runs only the classes affected since, and those that failed",
          "[slow]") {
  Files files = make_shop_files();
  files["td.json"] = R"({"dotnetTestArgs": ["--filter", "FullyQualifiedName!~Excluded"]})";
  files["src/Shop/Clock.cs"] = "public static class Clock { public static int Offset; public static bool "
                               "Shift() => (Offset = 0) == Offset; }";
  files[k_shop_tests] += make_xunit_class("Excluded", "false") + make_xunit_class("Writer", "Clock.Shift()") +
                         make_xunit_class("Reader", "Clock.Offset < 5");
  const Sandbox shop(files);
  const Strings record{"--record"};
  check_tests(shop.run_selected(record), {"Adding", "Limit", "Reader", "Total", "Writer"});

  shop.edit_file(k_shop_source, "a + b", "b + a");
  shop.edit_file(k_shop_source, "Limit = 10", "Limit = 11");
  CHECK_THAT(check_tests(shop.run_selected(record), {"Adding", "Limit", "Total"}, {"Limit"}).output,
             Contains("The condition of Limit is false"));
  // The user's logger needs `dotnet test`, and so do classes that share changed state.
  const fs::path report = shop.get_outside_directory() / "user.trx";
  check_tests(shop.run_selected({"--record", "--", "--no-build", "--filter", "FullyQualifiedName!~Excluded",
                                 "--logger", "trx;LogFileName=" + report.string()}),
              {"Limit"}, {"Limit"});
  CHECK(fs::exists(report));

  shop.edit_file(k_shop_source, "Limit = 11", "Limit = 10");
  shop.edit_file("src/Shop/Clock.cs", "Offset = 0", "Offset = 1");
  CHECK_THAT(check_tests(shop.run_selected(record), {"Reader", "Writer"}).output, !Contains("Passed Reader"));
  const AffectedPlan plan =
      get_affected_plan(shop, {"--", "--no-build", "--filter", "FullyQualifiedName!~Excluded"});
  CHECK(plan.skipped_classes == Names{"Adding", "Limit", "Reader", "Total", "Writer"});
}

TEST_CASE("td watch runs what each save affects, and a new save cancels the run") {
  Files files = make_shop_files();
  files[k_shop_tests] =
      "using Shop;\n" + make_xunit_class("Adding", "Prices.Add(1, 2) == 3") + make_xunit_class("Limit", R"({
      // A file that each run rewrites must not keep td busy.
      File.WriteAllText("../../../log.txt", Guid.NewGuid().ToString());
      var limit = Prices.Limit;
      if (limit == 0) { Ran.That("Hangs", () => true); Thread.Sleep(-1); }
      return limit == 10; })");
  const Sandbox shop(files);
  platform::Child watch(shop.make_command(get_td_program(), {"watch"}));
  wait_for_output(watch, "Waiting for changes");
  CHECK(shop.take_markers().executed == Names{"Adding", "Limit"});

  shop.edit_file(k_shop_source, "Limit = 10", "Limit = 0");
  for (const Stopwatch stopwatch; !fs::exists(shop.get_outside_directory() / "markers/passed Hangs");) {
    REQUIRE_FALSE((watch.wait_for(Seconds(0.02)) || stopwatch.get_elapsed() > std::chrono::minutes(5)));
  }
  shop.write_file(k_shop_source, replace_all(files[k_shop_source], "a + b", "a - b"));
  CHECK_THAT(wait_for_output(watch, "Waiting for changes"), Contains("The condition of Adding is false"));
  const CommandResult markers = shop.take_markers();
  CHECK(markers.executed == Names{"Adding", "Hangs"});
  CHECK(markers.failed == Names{"Adding"});

  shop.edit_file(k_shop_source, "a - b", "a -");
  CHECK_THAT(wait_for_output(watch, "Waiting for changes"), Contains("error CS"));
  kill(watch.get_id(), SIGINT);
  CHECK(watch.wait().code == 130);
}
