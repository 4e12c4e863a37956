#pragma once

#include "td/audit/mutations.hpp"
#include "td/msbuild/workspace.hpp"

#include <memory>

namespace td::audit {

// The projects of a built solution.
struct SolutionLayout {
  fs::path root; // The repository root.
  std::vector<msbuild::Project> projects;
  std::vector<fs::path> test_output_directories;
};

// An assembly or a text file into which mutants are injected.
struct MutationTarget {
  // All copies of the file. The output directory of each test project that references an assembly has one.
  std::vector<fs::path> paths;
  std::string name;
  // The path that td treats as changed: the project of an assembly, or a file whose copies are in `paths`.
  // Empty if the mutant needs a build.
  std::string changed_path;
  std::string original_bytes;
  bool is_assembly = false;
};

struct Mutant {
  std::string kind;
  std::shared_ptr<const MutationTarget> target;
  Mutation mutation;
  bool is_covered = true;  // A trace names its method, type or file.
  std::string source_file; // For a mutant of an assembly, the file of the mutated code, if that is known.

  bool needs_build() const { return target->changed_path.empty(); }
  // Returns the path that td treats as changed, or an empty string if git reports it.
  const std::string& get_changed_path() const {
    return source_file.empty() ? target->changed_path : source_file;
  }
};

using MutantsByKind = std::map<std::string, std::vector<Mutant>>;

bool is_test_project(const msbuild::Project& project);

// Returns all possible mutants of the assemblies of `layout` and of `tracked_files`, whose paths are relative
// to `layout.root`.
MutantsByKind find_mutants(const SolutionLayout& layout, const std::vector<std::string>& tracked_files);

// Draws at most `max_count` of `candidates` without replacement, round-robin over `kinds`. Every tenth is not
// covered, because a miss would hide there, and the others are, as long as both sorts are left. The same
// `seed` gives the same result. Mutants that need a build are sorted last.
std::vector<Mutant> draw_mutants(const MutantsByKind& candidates, const std::vector<std::string>& kinds,
                                 std::size_t max_count, std::uint64_t seed);

// Writes `mutant` to all paths of its target, and restores the original bytes on destruction.
class InjectedMutant {
public:
  explicit InjectedMutant(const Mutant& mutant);
  InjectedMutant(const InjectedMutant&) = delete;
  InjectedMutant& operator=(const InjectedMutant&) = delete;
  ~InjectedMutant();

private:
  const MutationTarget& m_target;
};

} // namespace td::audit
