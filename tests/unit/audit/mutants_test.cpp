#include "mutants.hpp"

#include <catch2/catch.hpp>

#include <set>

using namespace td;
using namespace td::audit;

namespace {

// Returns 20 "branch", 2 "throw" and 20 "data" mutants. Only the last kind needs a build.
MutantsByKind make_candidates() {
  const auto assembly = std::make_shared<MutationTarget>(MutationTarget{.changed_path = "Shop.csproj"});
  const auto data_file = std::make_shared<MutationTarget>();
  MutantsByKind candidates;
  for (const auto& [kind, mutant_count] :
       std::map<std::string, int>{{"branch", 20}, {"throw", 2}, {"data", 20}}) {
    for (int index = 0; index < mutant_count; ++index) {
      candidates[kind].push_back(
          {kind, kind == "data" ? data_file : assembly, {kind + std::to_string(index)}});
    }
  }
  return candidates;
}

std::vector<std::string> draw_locations(std::size_t max_count, std::uint64_t seed) {
  std::vector<std::string> locations;
  for (const Mutant& mutant : draw_mutants(make_candidates(), list_mutation_kinds(), max_count, seed)) {
    locations.push_back(mutant.mutation.location);
  }
  return locations;
}

std::string draw_kinds(const std::vector<std::string>& kinds, std::size_t max_count) {
  std::string drawn_kinds;
  for (const Mutant& mutant : draw_mutants(make_candidates(), kinds, max_count, 1)) {
    drawn_kinds += mutant.kind + ' ';
  }
  return drawn_kinds;
}

} // namespace

TEST_CASE("the seed determines which mutants are drawn") {
  CHECK(draw_locations(10, 7).size() == 10);
  CHECK(draw_locations(10, 7) == draw_locations(10, 7));
  CHECK(draw_locations(10, 7) != draw_locations(10, 8));
}

TEST_CASE("candidates of a start-up kind do not affect the draws of the other kinds") {
  MutantsByKind candidates = make_candidates();
  candidates["route"].assign(20, {"route", candidates.at("branch").front().target});
  std::vector<std::string> locations;
  for (const Mutant& mutant : draw_mutants(candidates, list_mutation_kinds(), 14, 7)) {
    if (mutant.kind != "route") {
      locations.push_back(mutant.mutation.location);
    }
  }
  CHECK(locations == draw_locations(10, 7));
}

TEST_CASE("a configuration mutant is injected into the copies of its file, unless the build processes it") {
  const TemporaryDirectory directory;
  const fs::path root = fs::canonical(directory.get_path());
  for (const char* path : {"App/appsettings.json", "App/wwwroot/appsettings.json", "App/bin/appsettings.json",
                           "Tests/bin/appsettings.json", "docs/appsettings.json"}) {
    write_file(root / path, R"({"A": 1})");
  }
  write_file(root / "Other/bin/appsettings.json", "{}");
  SolutionLayout layout{.root = root, .test_output_directories = {root / "Tests/bin", root / "Other/bin"}};
  layout.projects.emplace_back().path = root / "App/App.csproj";
  layout.projects[0].targets.push_back(
      {.assembly = root / "App/bin/App.dll", .copied_files = {{"App/appsettings.json", "appsettings.json"}}});

  const std::vector<Mutant> mutants =
      find_mutants(layout, {"App/appsettings.json", "App/wwwroot/appsettings.json", "docs/appsettings.json"})
          .at("configuration");
  CHECK_FALSE(mutants.front().needs_build());
  CHECK(mutants.front().target->paths == std::vector{root / "App/appsettings.json",
                                                     root / "App/bin/appsettings.json",
                                                     root / "Tests/bin/appsettings.json"});
  CHECK(mutants.back().target->name == "App/wwwroot/appsettings.json");
  CHECK(mutants.back().needs_build());
}

TEST_CASE("every tenth mutant is in code that no trace names") {
  MutantsByKind candidates = make_candidates();
  candidates["name"].assign(
      20, {.kind = "name", .target = candidates.at("branch").front().target, .is_covered = false});
  for (const auto& [mutant_count, uncovered_count] : std::map<std::size_t, int>{{9, 0}, {30, 3}, {100, 20}}) {
    CHECK(std::ranges::count(draw_mutants(candidates, list_mutation_kinds(), mutant_count, 1), false,
                             &Mutant::is_covered) == uncovered_count);
  }
}

TEST_CASE("each mutant is drawn at most once") {
  const std::vector<std::string> locations = draw_locations(1000, 1);
  CHECK(locations.size() == 42);
  CHECK(std::set(locations.begin(), locations.end()).size() == 42);
}

TEST_CASE("the requested kinds are drawn round-robin, and mutants that need a build are last") {
  CHECK(draw_kinds(list_mutation_kinds(), 8) == "throw branch throw branch branch data data data ");
  CHECK(draw_kinds({"throw"}, 8) == "throw throw ");
  CHECK(draw_kinds({"resource"}, 8).empty());
}

TEST_CASE("source mutants are in the code under test, and data mutants in test data") {
  const TemporaryDirectory directory;
  const fs::path& root = directory.get_path();
  const std::vector<std::string> tracked_files{"Shop/Cart.cs", "Shop/other.txt", "Tests/CartTests.cs",
                                               "Tests/Tests.csproj", "Tests/prices.txt"};
  for (const std::string& relative_path : tracked_files) {
    write_file(root / relative_path, "a == b");
  }
  SolutionLayout layout{.root = root};
  layout.projects.resize(2);
  layout.projects[0].path = root / "Shop/Shop.csproj";
  layout.projects[0].sources = {"Shop/Cart.cs"};
  layout.projects[1].path = root / "Tests/Tests.csproj";
  layout.projects[1].sources = {"Tests/CartTests.cs"};
  layout.projects[1].build_files = {"Tests/Tests.csproj"};
  layout.projects[1].targets.emplace_back().is_test = true;

  const MutantsByKind mutants = find_mutants(layout, tracked_files);
  REQUIRE(mutants.at("source").size() == 1);
  CHECK(mutants.at("source")[0].target->name == "Shop/Cart.cs");
  REQUIRE(mutants.at("data").size() == 1);
  CHECK(mutants.at("data")[0].target->name == "Tests/prices.txt");
}

TEST_CASE("a mutant is injected into every copy of its target, and then removed") {
  const TemporaryDirectory directory;
  const std::vector<fs::path> paths{directory.get_path() / "a/Shop.dll", directory.get_path() / "b/Shop.dll"};
  const Mutant mutant{
      .target = std::make_shared<MutationTarget>(MutationTarget{.paths = paths, .original_bytes = "abc"}),
      .mutation = {.offset = 1, .length = 1, .replacement = "X"}};
  {
    const InjectedMutant injected_mutant(mutant);
    CHECK(read_file(paths[0]) + read_file(paths[1]) == "aXcaXc");
  }
  CHECK(read_file(paths[0]) + read_file(paths[1]) == "abcabc");
}
