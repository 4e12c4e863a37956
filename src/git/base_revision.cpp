#include "base_revision.hpp"

#include "td/base/error.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>

namespace td::git {

namespace {

std::string get_variable_or_empty(const char* name) {
  return platform::get_variable(name).value_or("");
}

std::string to_branch_name(std::string reference) {
  for (const std::string_view prefix : {"refs/heads/", "refs/remotes/origin/", "origin/"}) {
    if (reference.starts_with(prefix)) {
      return reference.substr(prefix.size());
    }
  }
  return reference;
}

// Returns the commit of the target branch that the pull request at `head` is compared with, if the CI system
// provides it. This requires no reference to the branch, which CI checkouts often lack.
std::optional<std::string> find_pull_request_base(const Backend& backend, const std::string& head) {
  if (head.empty()) {
    return std::nullopt;
  }
  const auto is_pull_request_merge = [&](const char* reference_variable, const char* commit_variable) {
    const std::string reference = get_variable_or_empty(reference_variable);
    return reference.starts_with("refs/pull/") && reference.ends_with("/merge") &&
           get_variable_or_empty(commit_variable) == head;
  };
  const std::vector<std::string> parents = backend.list_parents(head);
  if (parents.size() == 2 && (is_pull_request_merge("GITHUB_REF", "GITHUB_SHA") ||
                              is_pull_request_merge("BUILD_SOURCEBRANCH", "BUILD_SOURCEVERSION"))) {
    return parents.front();
  }
  for (const char* name : {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", "CI_MERGE_REQUEST_DIFF_BASE_SHA"}) {
    if (const auto commit = backend.resolve_revision(get_variable_or_empty(name))) {
      return commit;
    }
  }
  return std::nullopt;
}

} // namespace

std::string get_pull_request_target() {
  for (const char* name :
       {"GITHUB_BASE_REF", "SYSTEM_PULLREQUEST_TARGETBRANCH", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME"}) {
    if (const std::string branch = get_variable_or_empty(name); !branch.empty()) {
      return to_branch_name(branch);
    }
  }
  return "";
}

std::string resolve_base(const Backend& backend, const std::string& head, const std::string& base) {
  if (base.empty()) {
    throw Error("there is no base to compare with; specify one with --base");
  }
  if (base.size() >= 7 && base.find_first_not_of('0') == std::string::npos) {
    throw Error("the base is all zeros, which CI systems report for a new branch");
  }
  for (const std::string& revision : {base, "refs/remotes/origin/" + to_branch_name(base)}) {
    if (const auto commit = backend.resolve_revision(revision)) {
      return *commit;
    }
  }
  if (to_branch_name(base) == get_pull_request_target()) {
    if (const auto commit = find_pull_request_base(backend, head)) {
      return *commit;
    }
  }
  throw Error(fmt::format("git cannot resolve the base {}{}", base,
                          backend.is_shallow() ? " in this shallow clone" : ""));
}

} // namespace td::git
