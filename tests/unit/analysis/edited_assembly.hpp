#pragma once

#include "support/log_records.hpp"
#include "td/analysis/log_analysis.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

namespace td::testing {

// A checkout whose test assembly is compiled from fixtures/Edits.cs, and a log to which a test appends
// records.
struct EditedAssembly {
  TemporaryDirectory directory;
  fs::path path = directory.get_path() / "bin/Edits.dll";
  fingerprint::Checkout checkout{.root = directory.get_path(),
                                 .assemblies = {{"Edits.dll", 1}},
                                 .framework_traits = frameworks::get_framework_traits()};
  fingerprint::AssemblyFingerprint original{read_file(TD_BINARY_DIR "/tests/BEFORE/Edits.dll"), "Edits.dll",
                                            checkout};
  analysis::TraceScope scope{.classes = {"EmptyTestClass"}};
  std::string records =
      make_log_record({.event = trace_log::Event::module_loaded, .module = 1}, path.string());

  assembly::Token find_type(const std::string& name) {
    const assembly::Token type =
        original.get_token_hasher().find_type(fingerprint::TokenHasher::get_type_key(name));
    REQUIRE(type.get_row() != 0);
    return type;
  }

  // Logs that all methods of the type `type_name` ran.
  void append_methods(const std::string& type_name) {
    for (const assembly::Token method :
         original.get_metadata().get_list(find_type(type_name), assembly::column::type_methods)) {
      records +=
          make_log_record({.event = trace_log::Event::method_compiled, .module = 1, .number = method.value});
    }
  }

  // Logs that the user looked up `name` in the type `type_name`. `detail` is that of Event::members_listed.
  void append_lookup(const std::string& type_name, std::uint16_t detail, const std::string& name,
                     trace_log::Origin origin = trace_log::Origin::user) {
    records += make_log_record({.event = trace_log::Event::members_listed,
                                .origin = origin,
                                .detail = detail,
                                .module = 1,
                                .number = find_type(type_name).value,
                                .caller = 1},
                               name);
  }

  analysis::Observation analyze_records() const {
    fs::create_directories(path.parent_path());
    fs::copy_file(TD_BINARY_DIR "/tests/BEFORE/Edits.dll", path, fs::copy_options::overwrite_existing);
    fingerprint::AssemblyCache cache(checkout);
    fingerprint::BuildOutput build(cache, path);
    analysis::Observation observation =
        analysis::analyze_log(build, trace_log::read_log_entries(records), scope);
    CAPTURE(observation.untraceable_reason);
    REQUIRE(observation.untraceable_reason.empty());
    return observation;
  }

  // Returns the explanation of each dependency of the log that is stale after the edits.
  std::set<std::string> explain_edits() const {
    const analysis::Observation observation = analyze_records();
    fs::copy_file(TD_BINARY_DIR "/tests/AFTER/Edits.dll", path, fs::copy_options::overwrite_existing);
    fingerprint::AssemblyCache cache(checkout);
    fingerprint::BuildOutput build(cache, path);
    std::set<std::string> explanations;
    for (const Dependency& dependency : observation.dependencies) {
      if (!build.is_valid(dependency)) {
        explanations.insert(build.explain_change(dependency).text);
      }
    }
    return explanations;
  }
};

} // namespace td::testing
