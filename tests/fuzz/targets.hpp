#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace td::fuzz {

// One of td's parsers, called as td calls it. `read` must accept any bytes or throw Error. Any other
// exception, and any sanitizer report, is a bug.
struct Target {
  std::string_view name;
  void (*read)(std::string_view bytes);
  std::vector<std::string> seeds; // Valid inputs.

  bool is_accepted(std::string_view bytes) const;
};

std::vector<Target> make_all_targets();

std::vector<Target> make_assembly_targets();
std::vector<Target> make_analysis_targets();
std::vector<Target> make_coverage_targets();
std::vector<Target> make_git_targets();
std::vector<Target> make_runner_targets();

// Throws std::logic_error with the text `invariant` unless `condition` is true. No target may throw that.
void check_invariant(bool condition, const char* invariant);
// Returns the assembly that is compiled from sample/Sample.cs.
const std::string& get_sample_assembly();

} // namespace td::fuzz
