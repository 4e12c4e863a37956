#pragma once

// Adds RAII handles and exceptions to libgit2.

#include "td/base/files.hpp"

#include <git2.h>

#include <memory>
#include <optional>
#include <string>

namespace td::git {

template <typename Object>
using Handle = std::unique_ptr<Object, void (*)(Object*)>;

// Throws an Error of `context` and libgit2's last error message if `status` is negative.
void check_status(int status, const std::string& context);

// Calls a libgit2 `function` whose first parameter receives a new object, which `deleter` frees. Returns null
// if the call fails.
template <typename Object, typename Function, typename... Arguments>
Handle<Object> try_create_handle(void (*deleter)(Object*), Function function, Arguments... arguments) {
  Object* object = nullptr;
  return {function(&object, arguments...) == 0 ? object : nullptr, deleter};
}

// Is like try_create_handle, but throws an Error that starts with `context` if the call fails.
template <typename Object, typename Function, typename... Arguments>
Handle<Object> create_handle(const std::string& context, void (*deleter)(Object*), Function function,
                             Arguments... arguments) {
  Handle<Object> object = try_create_handle(deleter, function, arguments...);
  check_status(object ? 0 : GIT_ERROR, context);
  return object;
}

// Opens the repository whose working tree is `root`. Throws Error on failure.
Handle<git_repository> open_repository(const fs::path& root);

// Returns the index of `repository`, reloaded if its file has changed. Throws Error if it is unreadable.
Handle<git_index> read_index(git_repository* repository);

} // namespace td::git
