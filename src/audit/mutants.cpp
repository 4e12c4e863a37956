#include "mutants.hpp"

#include "td/base/error.hpp"
#include "td/base/glob.hpp"
#include "td/base/hash.hpp"

#include <algorithm>
#include <deque>
#include <random>

namespace td::audit {

namespace {

constexpr std::uintmax_t k_max_text_file_size = std::uintmax_t{1} << 20U;
constexpr std::size_t k_uncovered_interval = 10;

void add_mutants(MutantsByKind& mutants, const std::shared_ptr<MutationTarget>& target,
                 MutationsByKind mutations_by_kind) {
  for (auto& [kind, mutations] : mutations_by_kind) {
    for (Mutation& mutation : mutations) {
      mutants[kind].push_back({kind, target, std::move(mutation)});
    }
  }
}

bool is_small_regular_file(const fs::path& path) {
  return fs::is_regular_file(fs::symlink_status(path)) && fs::file_size(path) < k_max_text_file_size;
}

// Adds the mutants of the assembly of `project`. Copies with identical content form one target.
void add_assembly_mutants(const SolutionLayout& layout, const msbuild::Project& project,
                          MutantsByKind& mutants) {
  std::map<Hash, std::shared_ptr<MutationTarget>> targets_by_checksum;
  for (const fs::path& directory : layout.test_output_directories) {
    const fs::path path = directory / project.targets.front().assembly.filename();
    if (!fs::is_regular_file(path) || !get_relative_path(layout.root, fs::canonical(path))) {
      continue;
    }
    std::string bytes = read_file(path);
    std::shared_ptr<MutationTarget>& target = targets_by_checksum[hash_bytes(bytes)];
    if (!target) {
      target = std::make_shared<MutationTarget>(MutationTarget{
          .name = path.filename().string(),
          .changed_path = get_relative_path(layout.root, project.path).value_or(project.path.string()),
          .original_bytes = std::move(bytes),
          .is_assembly = true});
      add_mutants(mutants, target, find_metadata_mutations(target->original_bytes));
      if (!is_test_project(project)) {
        add_mutants(mutants, target, find_code_mutations(target->original_bytes));
        add_mutants(mutants, target, find_startup_mutations(target->original_bytes));
      }
    }
    target->paths.push_back(path);
  }
}

// Adds the mutants of `relative_path` if it is a source file of the code under test, or a data file. A data
// file is one that a build copies, or that is in the directory of a test project and is not a build file.
void add_file_mutants(const SolutionLayout& layout, const std::string& relative_path,
                      MutantsByKind& mutants) {
  const fs::path path = layout.root / relative_path;
  const bool is_source = path.extension() == ".cs" || path.extension() == ".fs" || path.extension() == ".vb";
  const bool is_candidate = std::ranges::any_of(layout.projects, [&](const msbuild::Project& project) {
    if (is_source) {
      return !is_test_project(project) && project.sources.contains(relative_path);
    }
    return project.copied.contains(relative_path) ||
           (is_test_project(project) && !project.build_files.contains(relative_path) &&
            get_relative_path(project.path.parent_path(), path));
  });
  if (!is_candidate || !is_small_regular_file(path)) {
    return;
  }
  const auto target = std::make_shared<MutationTarget>(
      MutationTarget{.paths = {path}, .name = relative_path, .original_bytes = read_file(path)});
  add_mutants(mutants, target,
              {{std::string(is_source ? k_source_kind : k_data_kind),
                is_source ? find_source_mutations(target->original_bytes)
                          : find_data_mutations(target->original_bytes)}});
  if (path.extension() == ".cs") {
    add_mutants(mutants, target, find_startup_source_mutations(target->original_bytes));
  }
}

// Returns the copies of the file `relative_path`, whose content is `bytes`, in the output directories.
std::set<fs::path> find_output_copies(const SolutionLayout& layout, const std::string& relative_path,
                                      const std::string& bytes) {
  std::set<fs::path> copies;
  for (const msbuild::Project& project : layout.projects) {
    for (const msbuild::Target& target : project.targets) {
      for (const auto& [source, destination] : target.copied_files) {
        if (source == relative_path) {
          copies.insert(target.assembly.parent_path() / destination);
          for (const fs::path& directory : layout.test_output_directories) {
            copies.insert(directory / destination);
          }
        }
      }
    }
  }
  // Of several files with one destination, the build copies one.
  std::erase_if(copies, [&](const fs::path& copy) {
    return !is_small_regular_file(copy) || !get_relative_path(layout.root, fs::canonical(copy)) ||
           read_file(copy) != bytes;
  });
  return copies;
}

// Adds the mutants of `relative_path` if it is an appsettings*.json file in a project's directory. They need
// no build if the build only copies the file.
void add_configuration_mutants(const SolutionLayout& layout, const std::string& relative_path,
                               MutantsByKind& mutants) {
  const fs::path path = layout.root / relative_path;
  const auto contains_file = [&](const msbuild::Project& project) {
    return project.copied.contains(relative_path) || get_relative_path(project.path.parent_path(), path);
  };
  if (!matches_glob("appsettings*.json", path.filename().native(), {.ignores_case = true}) ||
      std::ranges::none_of(layout.projects, contains_file) || !is_small_regular_file(path)) {
    return;
  }
  const auto target = std::make_shared<MutationTarget>(
      MutationTarget{.paths = {path}, .name = relative_path, .original_bytes = read_file(path)});
  const std::set<fs::path> copies = find_output_copies(layout, relative_path, target->original_bytes);
  const bool is_build_input = std::ranges::count(fs::path(relative_path), "wwwroot") > 0 ||
                              std::ranges::any_of(layout.projects, [&](const msbuild::Project& project) {
                                return project.sources.contains(relative_path);
                              });
  if (!copies.empty() && !is_build_input) {
    target->paths.insert(target->paths.end(), copies.begin(), copies.end());
    target->changed_path = relative_path;
  }
  add_mutants(mutants, target, {{"configuration", find_configuration_mutations(target->original_bytes)}});
}

// Draws the covered or the uncovered mutants of some kinds, round-robin and without replacement.
class MutantSampler {
public:
  // Takes the mutants for which Mutant::is_covered equals `is_covered`.
  MutantSampler(const MutantsByKind& candidates, const std::vector<std::string>& kinds, bool is_covered,
                std::uint64_t seed) {
    for (auto kind = kinds.begin(); kind != kinds.end(); ++kind) {
      // Each kind has its own generator, so that its draws do not depend on the candidates of the others.
      Pool pool{.generator = std::mt19937_64(Hasher().add(seed).add(*kind).finish())};
      if (candidates.contains(*kind) && std::find(kinds.begin(), kind, *kind) == kind) {
        std::ranges::copy_if(candidates.at(*kind), std::back_inserter(pool.mutants),
                             [&](const Mutant& mutant) { return mutant.is_covered == is_covered; });
      }
      if (!pool.mutants.empty()) {
        m_pools.push_back(std::move(pool));
      }
    }
  }

  bool is_empty() const { return m_pools.empty(); }

  Mutant draw_mutant() {
    Pool pool = std::move(m_pools.front());
    m_pools.pop_front();
    std::swap(pool.mutants[pool.generator() % pool.mutants.size()], pool.mutants.back());
    Mutant mutant = std::move(pool.mutants.back());
    pool.mutants.pop_back();
    if (!pool.mutants.empty()) {
      m_pools.push_back(std::move(pool));
    }
    return mutant;
  }

private:
  struct Pool {
    std::mt19937_64 generator;
    std::vector<Mutant> mutants;
  };

  std::deque<Pool> m_pools;
};

} // namespace

bool is_test_project(const msbuild::Project& project) {
  return std::ranges::any_of(project.targets, &msbuild::Target::is_test);
}

MutantsByKind find_mutants(const SolutionLayout& layout, const std::vector<std::string>& tracked_files) {
  MutantsByKind mutants;
  for (const msbuild::Project& project : layout.projects) {
    if (!project.targets.empty()) {
      add_assembly_mutants(layout, project, mutants);
    }
  }
  for (const std::string& relative_path : tracked_files) {
    add_file_mutants(layout, relative_path, mutants);
    add_configuration_mutants(layout, relative_path, mutants);
  }
  return mutants;
}

std::vector<Mutant> draw_mutants(const MutantsByKind& candidates, const std::vector<std::string>& kinds,
                                 std::size_t max_count, std::uint64_t seed) {
  MutantSampler covered(candidates, kinds, true, seed);
  MutantSampler uncovered(candidates, kinds, false, seed);
  std::vector<Mutant> mutants;
  while (mutants.size() < max_count && !(covered.is_empty() && uncovered.is_empty())) {
    const bool draws_uncovered =
        covered.is_empty() || (!uncovered.is_empty() && (mutants.size() + 1) % k_uncovered_interval == 0);
    mutants.push_back((draws_uncovered ? uncovered : covered).draw_mutant());
  }
  std::ranges::stable_partition(mutants, [](const Mutant& mutant) { return !mutant.needs_build(); });
  return mutants;
}

InjectedMutant::InjectedMutant(const Mutant& mutant) : m_target(*mutant.target) {
  for (const fs::path& path : m_target.paths) {
    write_file(path, mutant.mutation.apply_to(m_target.original_bytes));
  }
}

InjectedMutant::~InjectedMutant() {
  try {
    for (const fs::path& path : m_target.paths) {
      write_file(path, m_target.original_bytes);
    }
  } catch (const Error&) { // NOLINT(bugprone-empty-catch): the next injection fails too, and reports it.
  }
}

} // namespace td::audit
