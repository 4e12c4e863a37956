#pragma once

#include "td/fingerprint/build_output.hpp"

namespace td::analysis {

// Returns the CLR names of the concrete classes in the test assembly that declare or inherit a method with an
// attribute, or have a base class in another assembly. Every test class is among them.
std::vector<std::string> list_possible_test_classes(fingerprint::BuildOutput& build);

// Returns false if the test methods of `class_name` may share state through its fields or its fixtures, so
// that they must be selected together.
bool are_methods_isolated(fingerprint::BuildOutput& build, const std::string& class_name);

// Returns true if attributes skip `method` of `class_name` unconditionally, so that its dependencies cover
// the skip.
bool is_skipped_in_source(fingerprint::BuildOutput& build, const std::string& class_name,
                          const std::string& method);

} // namespace td::analysis
