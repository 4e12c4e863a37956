#pragma once

#include "td/analysis/log_analysis.hpp"

#include <functional>
#include <unordered_map>

// State that outlives a process. Each class is recorded in a fresh process, but finds the files and databases
// that earlier classes set up, and so does not run the code that did.
namespace td::recording {

class PersistentState {
public:
  using RunId = std::size_t;
  using Dependencies = std::vector<Dependency>;
  // Returns the keys of the methods that `methods` call, directly or not.
  using FindCallees = std::function<std::set<Hash>(const Dependencies& methods)>;

  // Registers a finished run. It is kept past the next call only if it has endpoints or wrote a file.
  // `output_directory` is the Dependency::path of its project's output directory.
  RunId add_run(const analysis::Observation& observation, const std::string& output_directory);

  // Returns a run's own dependencies and those that it inherits. Until the first user of an endpoint has been
  // repeated, the later users inherit all of its dependencies.
  Dependencies get_dependencies(RunId id) const;

  // Returns the runs that may have set up an endpoint that later runs used: its first user, and those that
  // alone took a branch in a method that a later user ran.
  std::vector<RunId> find_setup_candidates() const;

  // Takes what a candidate no longer did when it was repeated as one-time setup. `repetition` is null if it
  // did not pass then. Returns the runs whose dependencies changed.
  std::vector<RunId> add_repetition(RunId id, const analysis::Observation* repetition,
                                    const FindCallees& find_callees);

private:
  using DependencyIds = std::set<std::uint32_t>;

  struct Run {
    std::string output_directory;
    std::vector<std::uint32_t> dependencies; // With those of the writers of the files that it read.
    std::set<std::string> endpoints;
    bool has_written = false;
    std::optional<std::vector<std::uint32_t>> setup;
  };
  struct WrittenFile {
    std::set<RunId> writers;
    bool is_created = false;
  };
  // For each block of a method, the only run that executed it, or one of the constants in the source file.
  struct BlockOwners {
    std::vector<RunId> by_block;
    RunId of_all_blocks;
    RunId last_run = 0;
  };
  struct Endpoint {
    std::vector<RunId> users;
    std::unordered_map<Hash, BlockOwners> methods;
  };

  std::uint32_t intern_dependency(const Dependency& dependency);
  // Returns the dependency `id` of `from` as one of `to`.
  Dependency relocate_dependency(std::uint32_t id, const Run& from, const Run& to) const;
  // Adjusts the startup markers in `ids` for inheriting `inherited`, which are dependencies of `earlier`.
  void inherit_startup(const Run& earlier, const std::vector<std::uint32_t>& inherited,
                       DependencyIds& ids) const;
  DependencyIds collect_dependencies(const analysis::Observation& observation, const Run& run);
  void add_endpoint_user(Endpoint& endpoint, RunId id, const analysis::Observation& observation);

  Dependencies m_dependencies;
  std::unordered_map<Hash, std::uint32_t> m_dependency_ids;
  std::vector<Run> m_runs;
  std::map<std::string, WrittenFile> m_files;
  std::map<std::string, Endpoint> m_endpoints;
};

} // namespace td::recording
