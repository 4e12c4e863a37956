#include "persistent_state.hpp"
#include "td/model/dependency_detail.hpp"

#include <catch2/catch.hpp>

using namespace td;

namespace {

Dependency make_method(Hash key) {
  return {.kind = DependencyKind::method, .path = "out/Lib.dll", .key = key, .checksum = 1};
}

std::set<Hash> get_method_keys(const std::vector<Dependency>& dependencies) {
  std::set<Hash> keys;
  for (const Dependency& dependency : dependencies) {
    if (dependency.kind == DependencyKind::method) {
      keys.insert(dependency.key);
    }
  }
  return keys;
}

analysis::Observation make_database_user(const std::vector<Hash>& methods, const std::string& guard_blocks) {
  analysis::Observation observation{.endpoints = {"5432"}, .executed_blocks = {{100, guard_blocks}}};
  std::ranges::transform(methods, std::back_inserter(observation.dependencies), make_method);
  return observation;
}

} // namespace

TEST_CASE("the reader of a file inherits its writer's dependencies, also from another project") {
  recording::PersistentState state;
  state.add_run({.dependencies = {make_method(1)}, .written_paths = {{"/data", true}}}, "repo/A/bin");
  state.add_run({.dependencies = {make_method(2)}, .written_paths = {{"/log", true}}}, "repo/B/bin");
  const Dependency file{.kind = DependencyKind::file, .path = "absolute/data", .checksum = 7};
  const std::vector<Dependency> dependencies = state.get_dependencies(state.add_run(
      {.dependencies = {make_method(3), file}, .read_paths = {{"/data", file.path}}}, "repo/B/bin"));
  CHECK(get_method_keys(dependencies) == std::set<Hash>{1, 3});
  CHECK(std::ranges::find(dependencies, Hash{1}, &Dependency::key)->path == "repo/A/bin/Lib.dll");
  CHECK(std::ranges::find(dependencies, file.path, &Dependency::path)->kind == DependencyKind::scratch);
}

TEST_CASE("a keyed file that an earlier run created must be absent or unmodified as a whole") {
  recording::PersistentState state;
  state.add_run({.written_paths = {{"/app.json", true}}}, "repo/bin");
  const std::string path = "absolute/app.json";
  const std::vector<Dependency> dependencies = state.get_dependencies(
      state.add_run({.dependencies = {{.kind = DependencyKind::keyed_file, .path = path, .checksum = 5},
                                      {.kind = DependencyKind::file_entry, .path = path, .checksum = 6}},
                     .read_paths = {{"/app.json", path}},
                     .keyed_file_checksums = {{path, 7}}},
                    "repo/bin"));
  CHECK(dependencies ==
        std::vector<Dependency>{
            {.kind = DependencyKind::scratch, .path = path, .detail = ScratchDetail{7}.encode()}});
}

TEST_CASE("later users of an endpoint inherit what an earlier one ran only once") {
  using namespace std::string_literals;
  recording::PersistentState state;
  state.add_run(make_database_user({1}, "\1\0"s), "repo/bin");
  state.add_run(make_database_user({2, 20, 21}, "\1\1"s), "repo/bin");
  state.add_run(make_database_user({3}, "\1\0"s), "repo/bin");
  state.add_run(make_database_user({4}, "\1\0"s), "repo/bin");
  CHECK(get_method_keys(state.get_dependencies(3)) == std::set<Hash>{1, 4});
  REQUIRE(state.find_setup_candidates() == std::vector<std::size_t>{0, 1});

  const analysis::Observation first = make_database_user({1}, "");
  state.add_repetition(0, &first, [](const auto&) { return std::set<Hash>(); });
  const analysis::Observation second = make_database_user({2, 21}, "");
  const bool has_passed = GENERATE(true, false);
  // The setup calls method 21, which the class also calls by itself.
  CHECK(state.add_repetition(1, has_passed ? &second : nullptr, [](const auto&) {
    return std::set<Hash>{21};
  }) == std::vector<std::size_t>{1, 2, 3});
  CHECK(get_method_keys(state.get_dependencies(0)) == std::set<Hash>{1});
  CHECK(get_method_keys(state.get_dependencies(3)) ==
        (has_passed ? std::set<Hash>{4, 20, 21} : std::set<Hash>{2, 4, 20, 21}));
}

TEST_CASE("an inherited dependency is a startup input only if the writer ran the same startup") {
  const Hash writer_startup = GENERATE(1, 2);
  const Dependency input{.kind = DependencyKind::startup_input, .key = hash_dependency(make_method(1))};
  const Dependency seeder{.kind = DependencyKind::service, .name = "Seeder"};
  recording::PersistentState state;
  state.add_run({.dependencies = {make_method(1),
                                  {.kind = DependencyKind::startup, .key = writer_startup},
                                  input,
                                  seeder},
                 .written_paths = {{"/data", true}}},
                "repo/bin");
  const std::vector<Dependency> dependencies = state.get_dependencies(
      state.add_run({.dependencies = {make_method(1), {.kind = DependencyKind::startup, .key = 1}, input},
                     .read_paths = {{"/data", "absolute/data"}}},
                    "repo/bin"));
  CHECK(std::ranges::count(dependencies, input) == (writer_startup == 1 ? 1 : 0));
  CHECK(std::ranges::count(dependencies, seeder) == (writer_startup == 1 ? 1 : 0));
}
