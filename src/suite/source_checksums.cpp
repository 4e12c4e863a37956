#include "source_checksums.hpp"

#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/external_paths.hpp"
#include "td/suite/project_graph.hpp"

#include <algorithm>
#include <random>

namespace td::suite {

namespace {

// A file of at most this size may be nothing but a password, whatever its name.
constexpr std::uintmax_t k_max_bare_secret_size = 128;
constexpr std::uintmax_t k_max_scanned_size = 1 << 20;

bool mentions_secret(std::string_view line) {
  return is_secret_name(line) || is_secret_value(line);
}

// Returns true if the map may contain a checksum of the modified `file`. `path` is its absolute path.
bool is_hashable(const fingerprint::Checkout& checkout, const git::ManifestEntry& file,
                 const fs::path& path) {
  std::error_code ignored;
  if (file.id == 0) {
    // The content of a nested repository does not count. That of a link or an unreadable file is unknown.
    return fs::is_directory(fs::symlink_status(path, ignored));
  }
  const std::uintmax_t size = fs::file_size(path, ignored);
  return size == 0 ||
         (size > k_max_bare_secret_size && !fingerprint::is_secret_file(checkout, path) &&
          (size > k_max_scanned_size || std::ranges::none_of(split(read_file(path), '\n'), mentions_secret)));
}

} // namespace

bool is_test_project(const msbuild::Project& project) {
  return std::ranges::any_of(project.targets, &msbuild::Target::is_test);
}

Hash SourceChecksums::compute_checksum(const Dependency& dependency) {
  const bool is_unaccounted = dependency.kind == DependencyKind::unaccounted_files;
  std::optional<Hash>& checksum = m_checksums[{dependency.kind, is_unaccounted ? "" : dependency.name}];
  if (!checksum) {
    checksum = sum_files(is_unaccounted ? find_unaccounted_paths()
                                        : find_project_paths(find_root_projects(dependency.name)));
  }
  return *checksum;
}

const git::Manifest& SourceChecksums::get_manifest() {
  if (!m_manifest) {
    m_manifest = m_suite.read_manifest(git::ModifiedIds::computed);
  }
  return *m_manifest;
}

git::Manifest::const_iterator SourceChecksums::find_first_file(const std::string& path) {
  return std::ranges::lower_bound(get_manifest(), path, {}, &git::ManifestEntry::path);
}

Hash SourceChecksums::sum_files(const std::set<std::string>& paths) {
  Hash checksum = 1;
  for (const std::string& path : paths) {
    const auto file = find_first_file(path);
    if (file == get_manifest().end() || file->path != path) {
      continue;
    }
    if (file->state == git::FileState::modified &&
        !is_hashable(m_checkout, *file, m_suite.repository.get_root() / path)) {
      std::random_device random;
      return std::uniform_int_distribution<Hash>()(random);
    }
    checksum += Hasher().add(path).add(file->id).finish();
  }
  return checksum;
}

const std::set<std::string>& SourceChecksums::find_unaccounted_paths() {
  if (!m_unaccounted_paths) {
    std::set<std::string_view> sources;
    for (const msbuild::Project& project : m_suite.workspace.projects) {
      sources.insert(project.sources.begin(), project.sources.end());
    }
    selection::Pruner pruner = make_pruner(m_suite, m_rules);
    std::set<std::string> paths;
    for (const git::ManifestEntry& file : get_manifest()) {
      if (!sources.contains(file.path) && pruner.may_configure_external_process(file.path)) {
        paths.insert(file.path);
      }
    }
    m_unaccounted_paths = std::move(paths);
  }
  return *m_unaccounted_paths;
}

// An empty `name` represents the projects outside the solution, which may reference any library in it.
std::vector<fs::path> SourceChecksums::find_root_projects(const std::string& name) {
  if (!name.empty()) {
    return {m_suite.repository.get_root() / name};
  }
  std::vector<fs::path> projects;
  if (std::ranges::any_of(find_unaccounted_paths(),
                          [](const std::string& path) { return path.ends_with("proj"); })) {
    for (const msbuild::Project& project : m_suite.workspace.projects) {
      if (!is_test_project(project)) {
        projects.push_back(project.path);
      }
    }
  }
  return projects;
}

// A restored evaluation does not list new files, so all files in a project's directory count.
std::set<std::string> SourceChecksums::find_project_paths(std::vector<fs::path> pending) {
  const std::vector<msbuild::Project>& projects = m_suite.workspace.projects;
  std::set<std::string> paths;
  for (std::set<fs::path> visited; !pending.empty();) {
    const auto project = std::ranges::find(projects, pending.back(), &msbuild::Project::path);
    pending.pop_back();
    if (project == projects.end() || !visited.insert(project->path).second) {
      continue;
    }
    pending.insert(pending.end(), project->references.begin(), project->references.end());
    for (const std::set<std::string>* inputs : {&project->sources, &project->build_files, &project->copied}) {
      paths.insert(inputs->begin(), inputs->end());
    }
    const std::string directory = m_suite.to_relative_path(project->path.parent_path());
    const std::string prefix = directory == "." ? "" : directory + "/";
    for (auto file = find_first_file(prefix); file != get_manifest().end() && file->path.starts_with(prefix);
         ++file) {
      paths.insert(file->path);
    }
  }
  return paths;
}

} // namespace td::suite
