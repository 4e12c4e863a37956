#pragma once

// Interprets the arguments of wrapped calls. These functions have no side effects and do not allocate.
#include "log_writer.hpp"

#include <fcntl.h>

#include <algorithm>
#include <span>

namespace td::tracer {

// Appends `path` to the absolute directory in the first `size` characters of `buffer`, and resolves "." and
// ".." lexically. Returns the result, which points into `buffer`. It is empty for the root directory, and if
// `buffer` does not start with a directory.
inline std::string_view append_normalized_path(std::span<char> buffer, std::size_t size,
                                               std::string_view path) {
  size -= size == 1 ? 1 : 0;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (name == "..") {
      size = size == 0 ? 0 : std::string_view(buffer.data(), size).rfind('/');
    } else if (!name.empty() && name != "." && size + name.size() < buffer.size()) {
      buffer[size++] = '/';
      size += name.copy(&buffer[size], name.size());
    }
    if (size > buffer.size()) {
      return {};
    }
  }
  return {buffer.data(), size};
}

// Returns the event for a call of open with `flags`. `was_absent` is true if O_CREAT found no existing file.
inline Event classify_open(int flags, bool was_absent, bool has_succeeded) {
  const bool is_write_only = (flags & O_ACCMODE) == O_WRONLY;
  if (!has_succeeded || (flags & O_PATH) != 0) {
    return Event::file_probed;
  }
  if ((flags & O_TRUNC) != 0 || (was_absent && (is_write_only || (flags & O_EXCL) != 0))) {
    return Event::file_replaced;
  }
  if (is_write_only) {
    return Event::file_modified;
  }
  return (flags & O_CREAT) != 0 ? Event::file_opened_or_created : Event::file_read;
}

// Returns true if `command_line` is that of a test host, and names `address` as the runner's: "--port 038241"
// or "--endpoint 127.0.0.1:038241". The command line of any other program may name the user's database
// instead.
inline bool is_runner_address(std::span<const char* const> command_line, std::string_view address) {
  const bool is_host = std::ranges::any_of(command_line, [](std::string_view argument) {
    return argument == "--parentprocessid" || argument == "--dotnet-test-pipe" || argument == "--client-port";
  });
  return is_host && std::ranges::any_of(command_line, [&](std::string_view argument) {
           if (!argument.ends_with(address)) {
             return false;
           }
           argument.remove_suffix(address.size());
           argument = argument.substr(0, argument.find_last_not_of('0') + 1);
           return argument.empty() || argument.ends_with(':');
         });
}

} // namespace td::tracer
