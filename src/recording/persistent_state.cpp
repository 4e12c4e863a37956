#include "persistent_state.hpp"

#include "td/model/dependency_detail.hpp"

#include <algorithm>

namespace td::recording {

namespace {

constexpr PersistentState::RunId k_no_run = -1;
constexpr PersistentState::RunId k_several_runs = -2;

PersistentState::RunId merge_owners(PersistentState::RunId left, PersistentState::RunId right) {
  return left == k_no_run ? right : right == k_no_run ? left : k_several_runs;
}

bool is_method(const Dependency& dependency) {
  return is_code_kind(dependency.kind);
}

} // namespace

std::uint32_t PersistentState::intern_dependency(const Dependency& dependency) {
  const auto [entry, is_new] =
      m_dependency_ids.try_emplace(hash_dependency(dependency), m_dependencies.size());
  if (is_new) {
    m_dependencies.push_back(dependency);
  }
  return entry->second;
}

Dependency PersistentState::relocate_dependency(std::uint32_t id, const Run& from, const Run& to) const {
  Dependency dependency = m_dependencies[id];
  if (from.output_directory != to.output_directory && dependency.path.starts_with(k_in_output)) {
    dependency.path.replace(0, k_in_output.size(), from.output_directory + "/");
  }
  return dependency;
}

// An inherited dependency remains a startup input only if it is one for `earlier` too, in the same startup.
// The results that `earlier` used may then have affected what it left behind.
void PersistentState::inherit_startup(const Run& earlier, const std::vector<std::uint32_t>& inherited,
                                      DependencyIds& ids) const {
  const auto has_kind = [&](std::uint32_t id, DependencyKind kind) {
    return m_dependencies[id].kind == kind;
  };
  const bool has_same_startup = std::ranges::any_of(earlier.dependencies, [&](std::uint32_t id) {
    return has_kind(id, DependencyKind::startup) && ids.contains(id);
  });
  std::erase_if(ids, [&](std::uint32_t id) {
    return has_kind(id, DependencyKind::startup_input) &&
           std::ranges::binary_search(inherited, m_dependency_ids.at(m_dependencies[id].key)) &&
           !(has_same_startup && std::ranges::binary_search(earlier.dependencies, id));
  });
  if (has_same_startup) {
    std::ranges::copy_if(earlier.dependencies, std::inserter(ids, ids.end()),
                         [&](std::uint32_t id) { return is_startup_result_kind(m_dependencies[id].kind); });
  }
}

PersistentState::DependencyIds PersistentState::collect_dependencies(const analysis::Observation& observation,
                                                                     const Run& run) {
  std::set<RunId> writers;
  std::set<std::string_view> created_paths;
  for (const auto& [path, encoded] : observation.read_paths) {
    if (const auto file = m_files.find(path); file != m_files.end()) {
      writers.insert(file->second.writers.begin(), file->second.writers.end());
      if (file->second.is_created) {
        created_paths.insert(encoded);
      }
    }
  }
  DependencyIds ids;
  for (Dependency dependency : observation.dependencies) {
    // A file that an earlier run created counts as a whole.
    if (created_paths.contains(dependency.path) && is_keyed_kind(dependency.kind)) {
      dependency = {.kind = DependencyKind::file,
                    .path = dependency.path,
                    .checksum = observation.keyed_file_checksums.at(dependency.path)};
    }
    // On a fresh machine such a file is absent, and the inherited code creates it.
    if (created_paths.contains(dependency.path) &&
        (dependency.kind == DependencyKind::file || dependency.kind == DependencyKind::directory)) {
      dependency = {.kind = DependencyKind::scratch,
                    .path = dependency.path,
                    .detail = ScratchDetail{dependency.checksum}.encode()};
    } else if (created_paths.contains(dependency.path) && dependency.kind == DependencyKind::presence &&
               dependency.checksum != k_was_removed) {
      continue;
    }
    ids.insert(intern_dependency(dependency));
  }
  for (const RunId writer : writers) {
    inherit_startup(m_runs[writer], m_runs[writer].dependencies, ids);
    for (const std::uint32_t id : m_runs[writer].dependencies) {
      const Dependency dependency = relocate_dependency(id, m_runs[writer], run);
      if (!is_marker(dependency.kind) &&
          (dependency.kind != DependencyKind::scratch || !created_paths.contains(dependency.path))) {
        ids.insert(intern_dependency(dependency));
      }
    }
  }
  return ids;
}

void PersistentState::add_endpoint_user(Endpoint& endpoint, RunId id,
                                        const analysis::Observation& observation) {
  endpoint.users.push_back(id);
  for (const auto& [key, hit_flags] : observation.executed_blocks) {
    BlockOwners& owners =
        endpoint.methods.try_emplace(key, BlockOwners{.of_all_blocks = k_no_run}).first->second;
    owners.last_run = id;
    owners.of_all_blocks = merge_owners(owners.of_all_blocks, hit_flags.empty() ? id : k_no_run);
    owners.by_block.resize(std::max(owners.by_block.size(), hit_flags.size()), k_no_run);
    for (std::size_t block = 0; block < hit_flags.size(); ++block) {
      owners.by_block[block] = merge_owners(owners.by_block[block], hit_flags[block] != '\0' ? id : k_no_run);
    }
  }
}

PersistentState::RunId PersistentState::add_run(const analysis::Observation& observation,
                                                const std::string& output_directory) {
  const RunId id = m_runs.size();
  if (id > 0 && !m_runs.back().has_written && m_runs.back().endpoints.empty()) {
    m_runs.back().dependencies = std::vector<std::uint32_t>();
  }
  Run run{.output_directory = output_directory,
          .endpoints = observation.endpoints,
          .has_written = !observation.written_paths.empty()};
  const DependencyIds ids = collect_dependencies(observation, run);
  run.dependencies.assign(ids.begin(), ids.end());
  m_runs.push_back(std::move(run));
  for (const auto& [path, is_created] : observation.written_paths) {
    WrittenFile& file = m_files[path];
    file.is_created = file.is_created || is_created;
    // A run that read the file has inherited the dependencies of its earlier writers.
    if (observation.read_paths.contains(path)) {
      file.writers.clear();
    }
    file.writers.insert(id);
  }
  for (const std::string& endpoint : observation.endpoints) {
    add_endpoint_user(m_endpoints[endpoint], id, observation);
  }
  return id;
}

PersistentState::Dependencies PersistentState::get_dependencies(RunId id) const {
  const Run& run = m_runs[id];
  std::set<RunId> predecessors;
  for (const std::string& endpoint : run.endpoints) {
    const std::vector<RunId>& users = m_endpoints.at(endpoint).users;
    std::ranges::copy_if(users, std::inserter(predecessors, predecessors.end()), [&](RunId user) {
      return user < id && (user == users.front() || m_runs[user].setup);
    });
  }
  DependencyIds own_ids(run.dependencies.begin(), run.dependencies.end());
  for (const RunId predecessor : predecessors) {
    const Run& earlier = m_runs[predecessor];
    inherit_startup(earlier, earlier.setup ? *earlier.setup : earlier.dependencies, own_ids);
  }
  Dependencies dependencies;
  dependencies.reserve(own_ids.size());
  for (const std::uint32_t dependency : own_ids) {
    dependencies.push_back(m_dependencies[dependency]);
  }
  for (const RunId predecessor : predecessors) {
    const Run& earlier = m_runs[predecessor];
    for (const std::uint32_t dependency : earlier.setup ? *earlier.setup : earlier.dependencies) {
      if (!is_marker(m_dependencies[dependency].kind)) {
        dependencies.push_back(relocate_dependency(dependency, earlier, run));
      }
    }
  }
  if (!predecessors.empty()) {
    std::ranges::sort(dependencies);
    dependencies.erase(std::unique(dependencies.begin(), dependencies.end()), dependencies.end());
  }
  return dependencies;
}

std::vector<PersistentState::RunId> PersistentState::find_setup_candidates() const {
  std::set<RunId> candidates;
  for (const auto& [address, endpoint] : m_endpoints) {
    if (endpoint.users.size() > 1) {
      candidates.insert(endpoint.users.front());
    }
    for (const auto& [key, owners] : endpoint.methods) {
      for (const RunId block_owner : owners.by_block) {
        if (const RunId owner = merge_owners(block_owner, owners.of_all_blocks); owner < owners.last_run) {
          candidates.insert(owner);
        }
      }
    }
  }
  return {candidates.begin(), candidates.end()};
}

std::vector<PersistentState::RunId> PersistentState::add_repetition(RunId id,
                                                                    const analysis::Observation* repetition,
                                                                    const FindCallees& find_callees) {
  DependencyIds repeated =
      repetition == nullptr ? DependencyIds() : collect_dependencies(*repetition, m_runs[id]);
  Run& run = m_runs[id];
  Dependencies setup_methods;
  for (const std::uint32_t dependency : run.dependencies) {
    if (!repeated.contains(dependency) && is_method(m_dependencies[dependency])) {
      setup_methods.push_back(m_dependencies[dependency]);
    }
  }
  // The setup may call methods that the class also calls for its own tests.
  const std::set<Hash> callees = find_callees(setup_methods);
  run.setup.emplace();
  std::ranges::copy_if(run.dependencies, std::back_inserter(*run.setup), [&](std::uint32_t dependency) {
    return !repeated.contains(dependency) ||
           (is_method(m_dependencies[dependency]) && callees.contains(m_dependencies[dependency].key));
  });
  repeated.insert(run.dependencies.begin(), run.dependencies.end());
  run.dependencies.assign(repeated.begin(), repeated.end());
  std::set<RunId> changed;
  for (const std::string& endpoint : run.endpoints) {
    std::ranges::copy_if(m_endpoints.at(endpoint).users, std::inserter(changed, changed.end()),
                         [&](RunId user) { return user >= id; });
  }
  return {changed.begin(), changed.end()};
}

} // namespace td::recording
