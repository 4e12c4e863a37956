#include "td/git/repository.hpp"

#include "base_revision.hpp"
#include "td/base/error.hpp"
#include "working_tree.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::git {

struct Repository::State {
  fs::path root;
  std::unique_ptr<Backend> backend;

  // The backend is opened on first use, because that reads the index, and some callers need only the root.
  const Backend& get_backend() {
    if (!backend) {
      backend = open_backend(root);
    }
    return *backend;
  }
};

Repository::Repository(const fs::path& directory) : m_state(std::make_unique<State>()) {
  std::error_code error;
  const fs::path start = fs::canonical(directory, error);
  if (error) {
    throw Error(fmt::format("cannot open {}: {}", directory.string(), error.message()));
  }
  fs::path& root = m_state->root;
  for (root = start; !fs::exists(root / ".git", error); root = root.parent_path()) {
    if (root == root.parent_path()) {
      throw Error(fmt::format("{} is not in a git repository", start.string()));
    }
  }
}

Repository::~Repository() = default;

const fs::path& Repository::get_root() const {
  return m_state->root;
}

std::string Repository::get_head() const {
  try {
    return m_state->get_backend().resolve_revision("HEAD").value_or("");
  } catch (const Error&) {
    return "";
  }
}

Manifest Repository::read_manifest(ModifiedIds modified_ids) const {
  return read_working_tree(m_state->get_backend(), m_state->root, modified_ids);
}

std::vector<std::string> Repository::list_changes_since_merge_base(const std::string& base,
                                                                   const Manifest& working_tree) const {
  const Backend& backend = m_state->get_backend();
  const std::optional<std::string> head = backend.resolve_revision("HEAD");
  if (!head) {
    throw Error("the repository has no commit yet");
  }
  // Criss-cross merges result in several equally good merge bases.
  const std::vector<std::string> merge_bases =
      backend.find_merge_bases(*head, resolve_base(backend, *head, base));
  if (merge_bases.empty()) {
    throw Error(backend.is_shallow()
                    ? "this clone is shallow and does not contain the merge base; fetch more history"
                    : "HEAD and the base share no history");
  }
  PathSet paths;
  for (const std::string& commit : merge_bases) {
    const std::vector<std::string> changes =
        compare_manifests(read_commit(backend, m_state->root, commit), working_tree);
    paths.insert(changes.begin(), changes.end());
  }
  return {paths.begin(), paths.end()};
}

std::vector<std::string> Repository::list_tracked_files() const {
  std::vector<std::string> paths = list_index_paths(m_state->get_backend(), m_state->root);
  std::ranges::sort(paths);
  return paths;
}

std::string Repository::find_default_base() const {
  const auto has_revision = [&](const std::string& revision) {
    return m_state->get_backend().resolve_revision(revision).has_value();
  };
  if (const std::string target = get_pull_request_target(); !target.empty()) {
    return has_revision(target) && !has_revision("origin/" + target) ? target : "origin/" + target;
  }
  for (const char* candidate : {"origin/HEAD", "origin/main", "origin/master", "main", "master"}) {
    if (has_revision(candidate)) {
      return candidate;
    }
  }
  return "";
}

} // namespace td::git
