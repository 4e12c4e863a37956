#include "history.hpp"

#include "backend.hpp"

#include <set>

namespace td::git {

namespace {

// Returns `tips` and their ancestors, without traversing past the commits in `boundary`. A commit that the
// clone lacks is included, and has no ancestors.
std::set<std::string> collect_ancestors(git_repository* repository, std::vector<std::string> tips,
                                        const std::set<std::string>& boundary = {}) {
  std::set<std::string> visited;
  while (!tips.empty()) {
    const std::string id = std::move(tips.back());
    tips.pop_back();
    if (visited.insert(id).second && !boundary.contains(id)) {
      const std::vector<std::string> parents = list_parents(repository, id);
      tips.insert(tips.end(), parents.begin(), parents.end());
    }
  }
  return visited;
}

git_oid parse_commit_id(const std::string& id) {
  git_oid parsed{};
  check_status(git_oid_fromstr(&parsed, id.c_str()), id + " is not a commit id");
  return parsed;
}

} // namespace

std::optional<std::string> resolve_revision(git_repository* repository, const std::string& revision) {
  const auto object = try_create_handle(git_object_free, git_revparse_single, repository, revision.c_str());
  if (!object) {
    return std::nullopt;
  }
  const auto commit = try_create_handle(git_object_free, git_object_peel, object.get(), GIT_OBJECT_COMMIT);
  return commit ? std::optional<std::string>(git_oid_tostr_s(git_object_id(commit.get()))) : std::nullopt;
}

Handle<git_commit> find_commit(git_repository* repository, const std::string& id) {
  const git_oid parsed = parse_commit_id(id);
  return try_create_handle(git_commit_free, git_commit_lookup, repository, &parsed);
}

std::vector<std::string> list_parents(git_repository* repository, const std::string& id) {
  const auto commit = find_commit(repository, id);
  return parse_parents(id, commit ? git_commit_raw_header(commit.get()) : "");
}

std::vector<std::string> find_shallow_merge_bases(git_repository* repository, const std::string& head,
                                                  const std::string& base) {
  const std::set<std::string> base_ancestors = collect_ancestors(repository, {base});
  std::vector<std::string> candidates;
  std::vector<std::string> candidate_parents;
  for (const std::string& id : collect_ancestors(repository, {head}, base_ancestors)) {
    if (base_ancestors.contains(id)) {
      candidates.push_back(id);
      const std::vector<std::string> parents = list_parents(repository, id);
      candidate_parents.insert(candidate_parents.end(), parents.begin(), parents.end());
    }
  }
  const std::set<std::string> superseded = collect_ancestors(repository, candidate_parents);
  std::erase_if(candidates, [&](const std::string& id) { return superseded.contains(id); });
  return candidates;
}

std::vector<std::string> find_merge_bases(git_repository* repository, const std::string& head,
                                          const std::string& base) {
  const git_oid head_id = parse_commit_id(head);
  const git_oid base_id = parse_commit_id(base);
  git_oidarray ids{};
  const int status = git_merge_bases(&ids, repository, &head_id, &base_id);
  check_status(status == GIT_ENOTFOUND ? 0 : status, "cannot find the merge base");
  const Handle<git_oidarray> owner(&ids, git_oidarray_dispose);
  std::vector<std::string> merge_bases;
  merge_bases.reserve(ids.count);
  for (std::size_t index = 0; index < ids.count; ++index) {
    merge_bases.emplace_back(git_oid_tostr_s(&ids.ids[index]));
  }
  return merge_bases;
}

} // namespace td::git
