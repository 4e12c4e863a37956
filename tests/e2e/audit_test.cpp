// `td audit` and `td test --shadow`.

#include "shop.hpp"
#include "td/map/map.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// Makes the map of `shop` unsound by removing every dependency on a method of the library.
void remove_library_dependencies(const Sandbox& shop) {
  const fs::path file = shop.get_root() / ".td/map.db";
  const MapContents contents = map::load_map(file);
  map::Writer writer(file);
  for (const Trace& trace : contents.traces) {
    std::vector<Dependency> remaining_dependencies;
    for (const DependencyId id : trace.get_dependency_ids()) {
      if (const Dependency& dependency = contents.dependencies[id];
          dependency.kind > DependencyKind::blocks || dependency.path != "out/Shop.dll") {
        remaining_dependencies.push_back(dependency);
      }
    }
    writer.add_trace(trace, remaining_dependencies, {trace.id});
  }
}

} // namespace

TEST_CASE("an audit and a shadow run report misses only for an unsound map", "[slow]") {
  const Sandbox shop(make_extended_shop_files());
  shop.record_traces();
  const CommandResult sound =
      shop.run_td({"audit", "--faults", "4", "--kinds", "return,number,constant,data"});
  INFO(sound);
  CHECK(sound.exit_code == 0);
  CHECK_THAT(sound.output, Contains("0 misses in") && Contains("Smallest --budget that finds 100%"));
  CHECK(shop.run_git({"status", "--porcelain"}).empty());

  shop.edit_file("src/Shop/Prices.cs", "a + b", "a - b");
  CHECK_THAT(check_tests(shop.run_selected({"--shadow"}), k_extended_shop_classes, k_add_classes).output,
             Contains("would have missed no failure"));

  remove_library_dependencies(shop);
  const CommandResult missed = shop.run_selected({"--shadow", "--", "--no-build"});
  INFO(missed);
  CHECK(missed.exit_code == 3);
  CHECK_THAT(missed.output, Contains("would have missed 2 failing classes"));
  shop.revert_changes();

  const CommandResult unsound =
      shop.run_td({"audit", "--faults", "2", "--kinds", "return", "--format", "json"});
  INFO(unsound);
  CHECK(unsound.exit_code == 3);
  CHECK_THAT(unsound.output, Contains(R"("effect": "missed")"));
}

TEST_CASE("an audit of history replays the commits that change code", "[extended]") {
  const Sandbox shop(make_shop_files());
  shop.edit_file("src/Shop/Prices.cs", "a + b", "b + a");
  shop.commit_all();
  const std::string first_commit = shop.run_git({"rev-parse", "--short=10", "HEAD"});
  shop.edit_file("README.md", "A shop", "The shop");
  shop.commit_all();
  shop.edit_file("src/Shop/Prices.cs", "b + a", "b + c");
  shop.commit_all();
  const CommandResult result = shop.run_td({"audit", "--history", "5", "--verbose"});
  INFO(result);
  CHECK(result.exit_code == 0);
  CHECK_THAT(result.output, Contains("Median selected: 66.7% of classes") &&
                                Contains("Prices.Add() changed") && Contains("Total time including builds"));
  CHECK_THAT(result.output, Contains("Commit " + first_commit + ": 66.7% of classes"));
  CHECK_THAT(result.output, Contains("not replayed: the build failed: ") && Contains("error CS0103"));
  CHECK(shop.run_git({"branch", "--show-current"}) == "main");
}

TEST_CASE("an audit reverts bug fixes, and calibrates with an old map", "[slow][extended]") {
  const Sandbox shop(make_shop_files());
  shop.edit_file(k_shop_source, "Aggregate(0,", "Where(item => item > 0).Aggregate(0,");
  shop.edit_file(k_shop_tests, "Total([1, 2])", "Total([1, 2, -1])");
  shop.run_git({"commit", "--all", "--message", "Fix negative items"});
  const CommandResult result = shop.run_td({"audit", "--kinds", "revert", "--map-age", "1"});
  INFO(result);
  CHECK(result.exit_code == 0);
  CHECK_THAT(result.output, Contains("0 misses in 1 killed mutant") && Contains("Old map"));
}
