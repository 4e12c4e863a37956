#include "attribute_arguments.hpp"
#include "td/analysis/test_classes.hpp"
#include "td/assembly/structure.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

#include <random>

using namespace td;
using namespace td::analysis;
using namespace td::fingerprint;
using namespace std::string_literals;

namespace {

// The assembly that is compiled from fixtures/Skips.cs.
const fs::path k_fixture_path = TD_BINARY_DIR "/tests/Skips.dll";

std::set<std::string> get_method_names(const std::string& class_name) {
  const std::string bytes = read_file(k_fixture_path);
  const assembly::Image image(bytes);
  const assembly::Metadata& metadata = image.get_metadata();
  std::set<std::string> names;
  for (const assembly::Token method : metadata.get_rows(assembly::Table::method_def)) {
    if (get_full_name(metadata, get_declaring_type(metadata, method)) == class_name) {
      names.emplace(get_member_name(metadata, method));
    }
  }
  names.erase(".ctor");
  return names;
}

// `void .ctor(object[])`, and the blob of `(5, "a", Skip = "b", Explicit = true)`.
const std::string k_signature = "\x20\x01\x01\x1D\x1C";
const std::string k_blob = "\1\0\2\0\0\0\x08\5\0\0\0\x0E\1a\2\0\x54\x0E\4Skip\1b\x54\2\10Explicit\1"s;

} // namespace

TEST_CASE("a test is skipped in source only if attributes skip all its overloads and rows unconditionally") {
  AssemblyCache cache({.root = k_fixture_path.parent_path(),
                       .assemblies = {{"Skips.dll", 1}, {"SkipsBase.dll", 1}},
                       .framework_traits = frameworks::get_framework_traits()});
  BuildOutput build(cache, k_fixture_path);
  for (const std::string class_name : {"SkippedInSource", "SkippedAtRunTime"}) {
    const std::set<std::string> method_names = get_method_names(class_name);
    REQUIRE_FALSE(method_names.empty());
    for (const std::string& method_name : method_names) {
      CAPTURE(class_name, method_name);
      CHECK(is_skipped_in_source(build, class_name, method_name) == (class_name == "SkippedInSource"));
    }
  }
  CHECK_FALSE(is_skipped_in_source(build, "SkippedInSource", "MissingMethod"));
  CHECK_FALSE(is_skipped_in_source(build, "MissingClass", "SkipReason"));
}

TEST_CASE("named arguments are decoded in order, and only from a complete blob") {
  const std::vector<NamedArgument> arguments = decode_named_arguments(k_signature, k_blob).value();
  REQUIRE(arguments.size() == 2);
  CHECK(arguments[0].name == "Skip");
  CHECK(std::get<assembly::Bytes>(arguments[0].value) == "b");
  CHECK(arguments[1].name == "Explicit");
  CHECK(std::get<bool>(arguments[1].value));

  for (std::size_t size = 0; size < k_blob.size(); ++size) {
    CHECK_FALSE(decode_named_arguments(k_signature, k_blob.substr(0, size)));
  }
  CHECK_FALSE(decode_named_arguments(k_signature, k_blob + '\0'));
  CHECK_FALSE(decode_named_arguments(k_signature, "\1\0\1\0\0\0"s + std::string(1'000'000, '\x51')));
}

TEST_CASE("a mutated attribute blob is rejected, or decoded to names inside the blob") {
  std::mt19937 random(Catch::rngSeed());
  for (int iteration = 0; iteration < 5000; ++iteration) {
    std::string signature = k_signature;
    std::string blob = k_blob;
    for (std::size_t mutation_count = 1 + random() % 3; mutation_count > 0; --mutation_count) {
      std::string& target = random() % 5 == 0 ? signature : blob;
      target[random() % target.size()] = static_cast<char>(random());
    }
    for (const NamedArgument& argument :
         decode_named_arguments(signature, blob).value_or(std::vector<NamedArgument>())) {
      REQUIRE(blob.find(argument.name) != std::string::npos);
    }
  }
}
