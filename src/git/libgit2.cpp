#include "libgit2.hpp"

#include "td/base/error.hpp"

#include <array>

namespace td::git {

namespace {

bool initialize_libgit2() {
  git_libgit2_init();
  // CI containers often mount a checkout that belongs to another user. Owner validation protects against a
  // repository's hooks, which libgit2 never runs, and td builds and runs that repository's code anyway.
  git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
  // Partial and sparse clones declare these extensions. Neither affects how existing objects are read.
  std::array extensions{"partialclone", "worktreeconfig"};
  git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, extensions.data(), extensions.size());
  return true;
}

} // namespace

void check_status(int status, const std::string& context) {
  if (status < 0) {
    const git_error* error = git_error_last();
    throw Error(error == nullptr ? context : context + ": " + error->message);
  }
}

Handle<git_repository> open_repository(const fs::path& root) {
  [[maybe_unused]] static const bool k_is_initialized = initialize_libgit2();
  return create_handle("libgit2 cannot read this repository", git_repository_free, git_repository_open_ext,
                       root.c_str(), GIT_REPOSITORY_OPEN_NO_SEARCH, nullptr);
}

Handle<git_index> read_index(git_repository* repository) {
  const std::string context = "libgit2 cannot read the index";
  Handle<git_index> index = create_handle(context, git_index_free, git_repository_index, repository);
  check_status(git_index_read(index.get(), 0), context);
  return index;
}

} // namespace td::git
