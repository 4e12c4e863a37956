#pragma once

// The sample in fixtures/frameworks has the same tests for every framework, and one solution for each runner.
// Its markers have the form MODULE:CLASS:METHOD:PARAMETERS.

#include "checks.hpp"
#include "td/base/text.hpp"

namespace td::testing {

// Returns the sample with the projects of `runner`, which is "vstest" or "platform". The runner's solution
// and global.json are moved to the root.
inline Files make_framework_files(const std::string& runner) {
  const fs::path sample = TD_SOURCE_DIR "/tests/e2e/fixtures/frameworks";
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(sample)) {
    const std::string path = entry.path().lexically_relative(sample).generic_string();
    if (entry.is_regular_file() && !path.starts_with(runner == "vstest" ? "platform/" : "vstest/")) {
      const bool is_root_file = path.ends_with(".slnx") || path.ends_with("global.json");
      files[is_root_file ? entry.path().filename().string() : path] = read_file(entry.path());
    }
  }
  return files;
}

// Returns the `markers` whose field at `field_index` is one of `values`.
inline Names filter_markers(const Names& markers, std::size_t field_index, const Names& values) {
  Names matches;
  for (const std::string& marker : markers) {
    if (values.contains(split(marker, ':').at(field_index))) {
      matches.insert(marker);
    }
  }
  return matches;
}

inline Names filter_by_module(const Names& markers, const Names& modules) {
  return filter_markers(markers, 0, modules);
}

inline Names filter_by_class(const Names& markers, const Names& classes) {
  return filter_markers(markers, 1, classes);
}

inline Names filter_by_method(const Names& markers, const Names& methods) {
  return filter_markers(markers, 2, methods);
}

// Runs `dotnet test` with `arguments` and returns its markers. Fails the test if the exit code is not 0.
inline Names run_baseline(const Sandbox& sandbox, const Strings& arguments = {}) {
  const CommandResult result = sandbox.run_program("dotnet", concatenate_strings({"test"}, arguments));
  INFO(result);
  REQUIRE(result.exit_code == 0);
  return result.executed;
}

// The classes that cover Prices.Tax.
inline const Names k_tax_classes{"Tests.Cart",    "Rows",      "After",
                                 "Parameterised", "Generic`1", "Tests.a cart\\, (full)"};

// Changes the IL of Prices.Tax, but not its results.
inline void refactor_tax(const Sandbox& sandbox) {
  sandbox.edit_file("Shop/Prices.cs", "price / 10", "price / 5 / 2");
}

} // namespace td::testing
