#include "support/real_assembly.hpp"
#include "td/audit/mutations.hpp"

#include <catch2/catch.hpp>

#include <algorithm>

using namespace td;
using namespace td::audit;

namespace {

using Texts = std::vector<std::string>;

Texts apply_mutations(const std::vector<Mutation>& mutations, const std::string& text) {
  Texts mutated_texts;
  for (const Mutation& mutation : mutations) {
    mutated_texts.push_back(mutation.apply_to(text));
  }
  return mutated_texts;
}

std::string read_sample_assembly() {
  return read_file(testing::find_runtime_assembly("System.Formats.Tar.dll"));
}

// Requires that `mutations_by_kind` has exactly `expected_kinds`, and that no mutation resizes `assembly`.
void check_assembly_mutations(const MutationsByKind& mutations_by_kind, const std::string& assembly,
                              Texts expected_kinds) {
  Texts kinds;
  for (const auto& [kind, mutations] : mutations_by_kind) {
    kinds.push_back(kind);
    for (const Mutation& mutation : mutations) {
      CAPTURE(kind, mutation.location);
      REQUIRE(mutation.offset + mutation.length <= assembly.size());
      REQUIRE(mutation.replacement.size() == mutation.length);
    }
    CHECK(mutations.at(0).apply_to(assembly) != assembly);
  }
  std::ranges::sort(expected_kinds);
  CHECK(kinds == expected_kinds);
}

} // namespace

TEST_CASE("a source mutation replaces one operator or literal outside line comments") {
  const std::string source = "// a == b\nif (a == b && c) // d || e\nreturn true;";
  const std::vector<Mutation> mutations = find_source_mutations(source);
  CHECK(apply_mutations(mutations, source) == Texts{"// a == b\nif (a != b && c) // d || e\nreturn true;",
                                                    "// a == b\nif (a == b || c) // d || e\nreturn true;",
                                                    "// a == b\nif (a == b && c) // d || e\nreturn false;"});
  CHECK(mutations.at(0).location == R"(line 2: "==" becomes "!=")");
  CHECK(find_source_mutations("").empty());
}

TEST_CASE("a data mutation replaces the last lowercase letter or digit of a line") {
  CHECK(apply_mutations(find_data_mutations("a=1;\n{}\nb=c"), "a=1;\n{}\nb=c") ==
        Texts{"a=7;\n{}\nb=c", "a=1;\n{}\nb=q"});
  CHECK(apply_mutations(find_data_mutations("7\nq\n"), "7\nq\n") == Texts{"3\nq\n", "7\nx\n"});
  CHECK(find_data_mutations("{}\nb").at(0).location == "line 2");
}

TEST_CASE("a real assembly has code mutations of every kind") {
  const std::string assembly = read_sample_assembly();
  const MutationsByKind mutations = find_code_mutations(assembly);
  check_assembly_mutations(mutations, assembly, Texts(std::begin(k_code_kinds), std::end(k_code_kinds)));
  const Mutation& throw_mutation = mutations.at("throw").at(0);
  CHECK(throw_mutation.replacement.starts_with("\x14\x7A")); // ldnull; throw
  CHECK_THAT(throw_mutation.location, Catch::Matches(R"(.+\..+ \(0x06[0-9a-f]{6}\)\+IL_0000)"));
}

TEST_CASE("a real assembly has metadata mutations of every kind") {
  const std::string assembly = read_sample_assembly();
  check_assembly_mutations(find_metadata_mutations(assembly), assembly,
                           Texts(std::begin(k_metadata_kinds), std::end(k_metadata_kinds)));
}

TEST_CASE("mutating a mutated branch restores the original opcode") {
  const std::string assembly = read_sample_assembly();
  const std::vector<Mutation> mutations = find_code_mutations(assembly).at("branch");
  std::string mutated_assembly = assembly;
  for (const Mutation& mutation : mutations) {
    mutated_assembly = mutation.apply_to(std::move(mutated_assembly));
  }
  const std::vector<Mutation> inverse_mutations = find_code_mutations(mutated_assembly).at("branch");
  REQUIRE(inverse_mutations.size() == mutations.size());
  for (const Mutation& mutation : inverse_mutations) {
    REQUIRE(mutated_assembly[mutation.offset] != assembly[mutation.offset]);
    REQUIRE(mutation.replacement == assembly.substr(mutation.offset, 1));
  }
}

TEST_CASE("a file that is not an assembly is rejected") {
  CHECK_THROWS_AS(find_code_mutations("not a PE file"), std::runtime_error);
}
