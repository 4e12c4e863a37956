#pragma once

#include "td/fingerprint/build_output.hpp"

// State that outlives a test class within one process: a static field and the objects behind it, a fixture
// that classes share, a package's static members, and the settings of the process.
namespace td::analysis {

struct StateWrite {
  Hash state = 0;
  std::string name; // The display name, such as "Clock.Offset".
  bool is_first_party = false;
  // True if the write fills a cache, increments a counter or uses a pool, which cannot affect another class
  // that does the same.
  bool is_cache_update = false;

  auto operator<=>(const StateWrite&) const = default;
};

// Returns the shared state that the current code of `method` writes, directly or through its callees. The
// kind of `method` must satisfy is_code_kind. Throws Error if an assembly is malformed.
std::set<StateWrite> find_method_writes(fingerprint::BuildOutput& build, const Dependency& method);
// Returns the shared state that is written by the methods of the test class `class_name` whose keys are not
// in `recorded_methods`. Throws Error if an assembly is malformed.
std::set<StateWrite> find_new_method_writes(fingerprint::BuildOutput& build, const std::string& class_name,
                                            const std::set<Hash>& recorded_methods);

// Returns the keys of the methods that those in `methods` call, directly or not.
std::set<Hash> find_called_methods(fingerprint::BuildOutput& build, const std::vector<Dependency>& methods);

} // namespace td::analysis
