#include "startup/registration_code.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

using namespace td;

namespace {

// Returns the code of `class_name`.Configure in the build `variant` of fixtures/Registrations.cs.
analysis::RegistrationCode parse_configure_method(const std::string& variant, const std::string& class_name) {
  const fs::path directory = fs::path(TD_BINARY_DIR "/tests") / variant;
  fingerprint::AssemblyCache cache({.root = directory,
                                    .assemblies = {{"Registrations.dll", 1}},
                                    .framework_traits = frameworks::get_framework_traits()});
  fingerprint::BuildOutput build(cache, directory / "Registrations.dll");
  const std::string path = "out/Registrations.dll";
  const assembly::Token method =
      build.load_assembly(path)->find_method_by_display_name(class_name + ".Configure()");
  REQUIRE(method.get_row() != 0);
  return analysis::RegistrationParser(build).parse_method(path, method);
}

// Returns the service types and handler types whose sequences of statements differ.
std::set<std::string> find_changed_types(const analysis::RegistrationCode& before,
                                         const analysis::RegistrationCode& after) {
  std::map<std::string, std::array<std::vector<Hash>, 2>> checksums;
  for (const analysis::RegistrationCode* code : {&before, &after}) {
    for (const analysis::Registration& registration : code->registrations) {
      checksums[registration.type_name][code == &before ? 0 : 1].push_back(registration.checksum);
    }
  }
  std::set<std::string> types;
  for (const auto& [type, sequences] : checksums) {
    if (sequences[0] != sequences[1]) {
      types.insert(type);
    }
  }
  return types;
}

} // namespace

TEST_CASE("an edit of a registration changes only the statements of its type") {
  const std::string optimization = GENERATE("-", "+");
  const auto [class_name, changed_type] =
      GENERATE(table<std::string, std::string>({{"NewService", "IFirst"},
                                                {"NewChainedService", "ISecond"},
                                                {"NewVoidCall", "IFirst"},
                                                {"NewOpenGeneric", "IGeneric`1"},
                                                {"NewFactory", "IFirst"},
                                                {"NewLifetime", "IFirst"},
                                                {"NewKey", "IFirst"},
                                                {"NewCallee", "IFirst"},
                                                {"NewOrder", "IFirst"},
                                                {"NewPosition", "IFirst"},
                                                {"NewCondition", "IFirst"},
                                                {"NewRoute", "NewRoute+<>c"},
                                                {"NewPolicy", "Handlers"},
                                                {"NewTrailingConvention", "Handlers"},
                                                {"NewGroupCallee", "Handlers"}}));
  CAPTURE(optimization, class_name);
  const analysis::RegistrationCode before = parse_configure_method("BEFORE" + optimization, class_name);
  const analysis::RegistrationCode after = parse_configure_method("AFTER" + optimization, class_name);
  CHECK(before.remainder_checksum == after.remainder_checksum);
  CHECK(find_changed_types(before, after) == std::set{changed_type});
}

TEST_CASE("an edit that may have another effect changes the remainder") {
  const std::string optimization = GENERATE("-", "+");
  const std::string class_name =
      GENERATE("NewLibraryCall", "NewLibraryService", "NewInstance", "NewImpureCallee",
               "NewUnknownConvention", "NewGroupConvention", "NewConventionCallee");
  CAPTURE(optimization, class_name);
  CHECK(parse_configure_method("BEFORE" + optimization, class_name).remainder_checksum !=
        parse_configure_method("AFTER" + optimization, class_name).remainder_checksum);
}
