// The cycle of recording, editing and testing on one solution.

#include "shop.hpp"

#include <functional>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

void check_each_kind_of_edit(const Sandbox& shop) {
  const std::string map_bytes = read_file(shop.get_root() / ".td/map.db");

  shop.edit_file(k_shop_source, "a + b", "a - b");
  check_tests(shop.run_selected({"--dry-run"}), {});
  CHECK_THAT(shop.run_td({"why", "Total", "--base", "HEAD", "--", "--no-build"}).output,
             Contains("runs: Prices.Add() changed, src/Shop/Prices.cs:7"));
  CHECK_THAT(check_selection(shop, k_add_classes, k_add_classes).output, Contains("2 of 7 classes"));

  // Each edit alone must select exactly its classes. One run then executes them all.
  const std::vector<std::pair<std::function<void()>, Names>> edits{
      {[&] { shop.edit_file(k_shop_source, "Limit = 10", "Limit = 11"); }, {"Limit"}},
      {[&] { shop.edit_file(k_shop_source, "=> 20", "=> 30"); }, {"CacheOne", "CacheTwo"}},
      {[&] { shop.write_file("tests/Shop.Tests/stock.txt", "8"); }, {"Stock"}},
      {[&] {
         shop.edit_file(k_shop_tests, "public class Total {",
                        R"(public class Total { [Fact] public void More() => Ran.That("More", () => true);)");
       },
       {"Total"}},
      {[&] { shop.write_file("tests/Shop.Tests/New.cs", make_xunit_class("Added", "true")); }, {"Added"}}};
  for (const auto& [apply_edit, classes] : edits) {
    apply_edit();
    check_plan(shop, classes);
    shop.revert_changes();
  }
  for (const auto& [apply_edit, classes] : edits) {
    apply_edit();
  }
  check_selection(shop, {"Added", "CacheOne", "CacheTwo", "Limit", "More", "Stock", "Total"},
                  {"CacheOne", "CacheTwo", "Limit", "Stock"});

  CHECK(read_file(shop.get_root() / ".td/map.db") == map_bytes);
}

// Checks that the map of `shop` is valid in another directory and at a later commit.
void check_map_in_clone(const Sandbox& shop) {
  CHECK_THAT(read_file(shop.get_root() / ".td/map.db"), !Contains(shop.get_root().string()));

  const Sandbox clone = shop.clone_repository("autre dépôt");
  clone.edit_file("README.md", "A shop", "The shop");
  check_tests(clone.run_selected({"-v"}), {});
  CHECK_FALSE(fs::exists(clone.get_root() / "src/Shop/obj"));

  // A comment moves every line, and StackTrace reads line numbers.
  clone.edit_file(k_shop_source, "namespace Shop;", "// A comment.\nnamespace Shop;");
  clone.edit_file(k_shop_tests, "using Shop;", "// A comment.\nusing Shop;");
  clone.commit_all();
  CHECK_THAT(
      check_tests(clone.run_td({"test", "--base", "origin/main", "--", "-p:Version=9.8.7"}), {"StackTrace"})
          .output,
      Contains("1 of 7 classes: the line numbers of"));
}

} // namespace

TEST_CASE("an edit selects only the classes that depend on it, in any directory and at a later commit") {
  const Sandbox shop(make_extended_shop_files());
  CHECK(shop.record_traces().executed == k_extended_shop_classes);
  CHECK(shop.run_git({"status", "--porcelain"}).empty());
  check_each_kind_of_edit(shop);
  check_map_in_clone(shop);
}

TEST_CASE("a recording stops at its time limit, and runs only the classes without a valid trace",
          "[extended]") {
  const Sandbox shop(make_shop_files());
  CHECK_THAT(check_tests(shop.run_td({"record", "--time-limit", "0s"}), {}).output,
             Contains("time limit left 3 classes unrecorded"));
  check_selection(shop, k_shop_classes, {}, {"--", "--no-build"});
  CHECK(shop.record_traces({"--", "--no-build"}).executed == k_shop_classes);
  CHECK(shop.record_traces().executed.empty());

  shop.edit_file(k_shop_source, "a + b", "b + a");
  shop.commit_all();
  CHECK(shop.record_traces().executed == k_add_classes);

  // The older traces remain valid for a branch from the earlier commit.
  shop.run_git({"checkout", "--quiet", "HEAD~1"});
  check_selection(shop, {});
  shop.run_git({"checkout", "--quiet", "main"});

  shop.edit_file(k_shop_source, "Limit = 10", "Limit = 11");
  shop.commit_all();
  check_tests(shop.run_td({"record", "--full"}), k_shop_classes, {"Limit"});
  CHECK_THAT(check_plan(shop, {"Limit"}, {"--", "--no-build"}).selected_classes["Limit"],
             Contains("it failed in the recording"));
}
