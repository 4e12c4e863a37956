// Branches, clones, worktrees and submodules.

#include "shop.hpp"
#include "td/base/text.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

// Checks that `td test` with `arguments` runs exactly `classes`, and that each fails.
CommandResult check_failing_classes(const Sandbox& sandbox, const Strings& arguments,
                                    const Names& classes = k_add_classes) {
  CAPTURE(sandbox.get_root(), arguments);
  return check_tests(sandbox.run_td(concatenate_strings({"test"}, arguments)), classes, classes);
}

// Checks that `td test` prunes the test project of `clone`, which it therefore neither restores nor builds.
void check_pruned_without_dotnet(const Sandbox& clone) {
  CHECK_THAT(check_tests(clone.run_td({"test", "-v"}), {}).output,
             Contains("no changed file affects it") && !Contains("MSBuild"));
  CHECK_FALSE(fs::exists(clone.get_root() / "src/Shop/obj"));
}

} // namespace

TEST_CASE("an old map selects a class that covers the changed code only since the recording, with SHA-256") {
  Files files = make_extended_shop_files();
  files["Shop.slnx"] =
      make_solution({"src/Shop/Shop.csproj", "src/Rules/Rules.csproj", "tests/Shop.Tests/Shop.Tests.csproj"});
  files["src/Rules/Rules.csproj"] = make_project();
  files["src/Rules/Rules.cs"] = "class Rules { }";
  const Sandbox shop(files);
  fs::remove_all(shop.get_root() / ".git");
  shop.run_git({"init", "--quiet", "--initial-branch=main", "--object-format=sha256"});
  shop.commit_all();
  shop.record_traces();
  shop.write_file("src/Rules/Rules.cs", "class Rules { int x; }");
  CHECK_THAT(check_selection(shop, {}).output, Contains("no changed file affects it"));

  // On main, a method gains a call, and a test starts to read a file of a project that it does not reference.
  shop.edit_file(k_shop_source, "LoadRate() => 20", "LoadRate() => Add(10, 10)");
  shop.edit_file("tests/Shop.Tests/Tests.cs", "Prices.Limit == 10",
                 R"(File.ReadAllText("../../../../../src/Rules/Rules.cs").StartsWith("class"))");
  shop.commit_all();
  shop.run_git({"checkout", "--quiet", "-b", "topic"});
  shop.write_file("src/Rules/Rules.cs", "struct Rules { }");
  const AffectedPlan file_change = get_affected_plan(shop, {"--base", "main"});
  CHECK(file_change.selected_classes.contains("Limit"));
  CHECK_THAT(file_change.notes, Contains("3 classes run only for changes that are not on this branch"));

  shop.edit_file(k_shop_source, "a + b", "a - b");
  check_failing_classes(shop, {"--base", "main"}, {"Adding", "CacheOne", "CacheTwo", "Limit", "Total"});
}

TEST_CASE("every kind of checkout selects the classes that a branch breaks", "[slow][extended]") {
  Files files = make_shop_files();
  files["docs/guide.txt"] = "";
  files["docker/compose.dcproj"] = R"(<Project Sdk="Microsoft.Docker.Sdk" />)";
  files["Shop.slnx"] =
      make_solution({"docker/compose.dcproj", "src/Shop/Shop.csproj", "tests/Shop.Tests/Shop.Tests.csproj"});
  files["src/Shop/Prix été.cs"] = "static class Extensions { static void Keep(this int x) { } }";
  const Sandbox shop(files);
  shop.record_traces();
  shop.run_git({"config", "uploadpack.allowFilter", "true"});
  shop.run_git({"checkout", "--quiet", "-b", "topic"});
  shop.edit_file(k_shop_source, "a + b", "a - b");
  shop.commit_all();

  check_failing_classes(shop, {"--base", "refs/heads/main"});
  const auto check_base = [&](const std::string& base) {
    return check_plan(shop, k_add_classes, {"--base", base, "--", "--no-build"});
  };
  check_base("HEAD");
  CHECK_THAT(check_base(std::string(40, '0')).notes, Contains("git cannot list the"));

  // A CI system checks out a detached merge commit for a pull request.
  shop.run_git({"checkout", "--quiet", "--detach", "main"});
  shop.run_git({"merge", "--quiet", "--no-ff", "--message", "Merge", "topic"});
  check_base("main");
  shop.run_git({"checkout", "--quiet", "topic"});

  // These clones have neither the base nor the recorded commit. libgit2 cannot read the sparse index.
  const Sandbox shallow = shop.clone_repository("shallow", {"--depth=1"});
  CHECK_THAT(check_plan(shallow, k_add_classes, {"--base", "origin/main"}).notes,
             Contains("git cannot list the"));
  shop.run_git({"checkout", "--quiet", "-b", "readme", "main"});
  shop.write_file("README.md", "Edited.\n");
  shop.commit_all();
  const Sandbox unrestored =
      shop.clone_repository("unrestored", {"--depth=1", "--config", "feature.manyFiles=true"});
  unrestored.run_git({"sparse-checkout", "set", "--sparse-index", "src", "tests"});
  check_pruned_without_dotnet(unrestored);
  shop.run_git({"checkout", "--quiet", "topic"});

  const Sandbox sparse =
      shop.clone_repository("sparse", {"--filter=blob:none", "--sparse", "--config", "core.autocrlf=true"});
  sparse.run_git({"sparse-checkout", "set", "src", "tests"});
  REQUIRE_THAT(read_file(sparse.get_root() / k_shop_source), Contains("\r\n"));
  check_plan(sparse, k_add_classes, {"--base", "origin/main"});

  const fs::path worktree = shop.get_outside_directory() / "tree";
  shop.run_git({"worktree", "add", "--quiet", "--detach", worktree.string(), "main"});
  write_file(worktree / "src/Shop/Prix été.cs",
             "namespace Shop; public static class Enumerable { public static int Aggregate(this int[] all, "
             "int seed, Func<int, int, int> step) => 0; }");
  const CommandResult overload_change = check_failing_classes(
      shop, {"--repo", worktree.string(), "--map", ".td/map.db", "--base", "main"}, {"Total"});
  CHECK_THAT(overload_change.output, !Contains("no test covers"));
}

TEST_CASE("a change inside a submodule selects the classes that it breaks") {
  Files library = make_shop_files();
  Files tests = library;
  std::erase_if(tests, [](const auto& file) { return file.first.starts_with("src/"); });
  const Sandbox submodule({{"Shop.csproj", library["src/Shop/Shop.csproj"]},
                           {"Prices.cs", library[k_shop_source]},
                           {"Ran.cs", ""}});
  const Sandbox shop(tests);
  shop.run_git({"-c", "protocol.file.allow=always", "submodule", "--quiet", "add",
                submodule.get_root().string(), "src/Shop"});
  shop.commit_all();
  shop.record_traces();

  shop.edit_file(k_shop_source, "a + b", "a - b");
  check_failing_classes(shop, {"--base", "HEAD"});
  shop.run_git({"-C", "src/Shop", "commit", "--quiet", "--all", "--message", "Change"});
  shop.commit_all();
  check_plan(shop, k_add_classes, {"--base", "HEAD~1", "--", "--no-build"});
}
