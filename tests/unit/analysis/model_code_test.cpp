#include "entities/model_code.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

using namespace td;

namespace {

// Returns the code of `class_name`.Build in the build `variant` of fixtures/Models.cs.
analysis::ModelCode parse_build_method(const std::string& variant, const std::string& class_name) {
  const fs::path directory = fs::path(TD_BINARY_DIR "/tests") / variant;
  fingerprint::AssemblyCache cache({.root = directory,
                                    .assemblies = {{"Registrations.dll", 1}},
                                    .framework_traits = frameworks::get_framework_traits()});
  analysis::CodeIndex index(cache, directory / "Registrations.dll");
  fingerprint::AssemblyFingerprint* owner = index.load_test_assembly();
  const assembly::Token method = owner->find_method_by_display_name(class_name + ".Build()");
  REQUIRE(method.get_row() != 0);
  return analysis::ModelParser(index).parse_method({owner, method});
}

// Returns the checksums of the statements that name the entity type or the table `subject`.
std::vector<Hash> list_checksums(const analysis::ModelCode& code, const std::string& subject) {
  std::vector<Hash> checksums;
  for (const analysis::EntityStatement& statement : code.statements) {
    if (statement.subjects.type_names.contains(subject) || statement.subjects.literals.contains(subject)) {
      checksums.push_back(statement.checksum);
    }
  }
  return checksums;
}

} // namespace

TEST_CASE("an edit of a mapping or a migration changes only the statements of its entity type") {
  const std::string optimization = GENERATE("-", "+");
  const auto [class_name, changed_subject] =
      GENERATE(table<std::string, std::string>({{"NewMapping", "Note"},
                                                {"NewMappingBeforeLoop", "Note"},
                                                {"NewLambda", "Note"},
                                                {"NewKeyOfParameter", "Note"},
                                                {"OtherVariable", "Order"},
                                                {"ChangedSeedRow", "Note"},
                                                {"MovedMapping", "Note"},
                                                {"NewColumn", "notes"}}));
  CAPTURE(optimization, class_name);
  const analysis::ModelCode before = parse_build_method("BEFORE" + optimization, class_name);
  const analysis::ModelCode after = parse_build_method("AFTER" + optimization, class_name);
  CHECK(before.remainder_checksum == after.remainder_checksum);
  CHECK_FALSE(after.exposes_entire_model);
  for (const std::string subject : {"Note", "Order", "notes", "orders"}) {
    CAPTURE(subject);
    CHECK((list_checksums(before, subject) != list_checksums(after, subject)) ==
          (subject == changed_subject));
  }
}

TEST_CASE(
    "an edit that may affect other entity types or other state changes the remainder of a model method") {
  using analysis::ModelScope;
  const std::string optimization = GENERATE("-", "+");
  const auto [class_name, scope, exposes_entire_model] =
      GENERATE(table<std::string, ModelScope, bool>({{"NewDefaultSchema", ModelScope::model, false},
                                                     {"NewMappingByName", ModelScope::model, false},
                                                     {"NewLoop", ModelScope::model, false},
                                                     {"NewStaticRead", ModelScope::unknown, false},
                                                     {"NewImpureSeedRow", ModelScope::unknown, false},
                                                     {"NewImpureLambda", ModelScope::unknown, false},
                                                     {"NewStoreInContext", ModelScope::unknown, false},
                                                     {"NewKeyOfUnnamedType", ModelScope::entity, false},
                                                     {"NewDroppedIndex", ModelScope::model, false},
                                                     {"NewSql", ModelScope::unknown, true},
                                                     {"NewCopyOfModel", ModelScope::unknown, true}}));
  CAPTURE(optimization, class_name);
  const analysis::ModelCode after = parse_build_method("AFTER" + optimization, class_name);
  CHECK(parse_build_method("BEFORE" + optimization, class_name).remainder_checksum !=
        after.remainder_checksum);
  CHECK(after.scope == scope);
  CHECK(after.exposes_entire_model == exposes_entire_model);
}
