// Invalid arguments, projects and maps.

#include "shop.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

void check_error(const CommandResult& result, int exit_code, const std::string& expected_text) {
  INFO(result);
  CHECK(result.exit_code == exit_code);
  CHECK_THAT(result.output, Contains(expected_text));
  CHECK(result.executed.empty());
}

// Checks that the plan for `shop` under `environment` selects all classes, and that a note or the project's
// reason contains `expected_text`.
void check_all_selected(const Sandbox& shop, const std::string& expected_text,
                        const platform::Environment& environment = {}) {
  const AffectedPlan plan = get_affected_plan(shop, {"--", "--no-build"}, environment);
  const std::string project = "tests/Shop.Tests/Shop.Tests.csproj";
  CHECK_THAT(plan.notes + plan.project_reasons.at(project), Contains(expected_text));
  CHECK(
      (plan.unfiltered_projects.contains(project) || plan.selected_classes.size() == k_shop_classes.size()));
}

} // namespace

TEST_CASE("invalid input is an error that names the cause") {
  const Sandbox empty({});
  check_error(empty.run_td({"test", "--repo", empty.get_outside_directory().string()}), 1, "repository");
  check_error(empty.run_td({"record"}), 1, "solution");
  check_error(empty.run_td({"test", "--frobnicate"}), 2, "--frobnicate");
  check_error(empty.run_td({"test", "--shard", "5/4"}), 2, "--shard");
  empty.write_file("All.slnx", "");
  check_error(empty.run_td({"record"}), 1, "cannot load All.slnx");
  empty.write_file("td.json", R"({"alwaysRuns": []})");
  check_error(empty.run_td({"test"}), 1, "alwaysRuns");

  const Sandbox shop(make_shop_files());
  check_error(shop.run_td({"test"}, {{"PATH", shop.get_outside_directory().string()}}), 1, "dotnet");
  check_error(shop.run_selected({"--", "--no-build"}), 1, "is not restored");
  shop.edit_file("src/Shop/Prices.cs", "a + b", "a + c");
  check_error(shop.run_selected(), 1, "error CS0103");
  check_error(shop.run_td({"record"}), 1, "error CS0103");
}

TEST_CASE("an unusable map or base selects more classes, with the reason") {
  const Sandbox shop(make_shop_files());
  CHECK_THAT(check_tests(shop.run_selected(), k_shop_classes).output, Contains("there is no map"));
  check_error(shop.run_td({"doctor"}), 1, "td record");
  shop.record_traces({"--", "--no-build"});
  CHECK_THAT(shop.run_td({"doctor"}).output, Contains("ok       tracer") && !Contains("problem"));
  const fs::path map_file = shop.get_root() / ".td/map.db";
  const std::string map_bytes = read_file(map_file);
  const Strings no_build{"--", "--no-build"};

  std::string corrupt_bytes = map_bytes;
  corrupt_bytes[map_bytes.find("Prices.Add()")] ^= 1;
  write_file(map_file, corrupt_bytes);
  check_all_selected(shop, "is corrupt");

  std::string newer_bytes = map_bytes;
  newer_bytes[63] = 99; // The low byte of SQLite's user_version.
  write_file(map_file, newer_bytes);
  check_all_selected(shop, "newer td");
  check_error(shop.run_td({"record"}), 1, "newer td");
  CHECK(read_file(map_file) == newer_bytes);

  write_file(map_file, map_bytes);
  fs::permissions(map_file, fs::perms::owner_read);
  check_all_selected(shop, "time zone", {{"TZ", "Asia/Tokyo"}});
  check_all_selected(shop, "TD_RUN_ALL", {{"TD_RUN_ALL", "1"}});

  shop.edit_file("src/Shop/Prices.cs", "a + b", "b + a");
  check_error(shop.run_selected(no_build), 1, "src/Shop/Prices.cs has changed");
  CHECK_THAT(check_tests(shop.run_td({"test", "--base", "no-such-branch"}), k_add_classes).output,
             Contains("no-such-branch"));

  shop.write_file("src/Shop/Later.cs", "class Later { int One() => 1; }");
  check_error(shop.run_selected(no_build), 1, "src/Shop/Later.cs is not in the build");
}
