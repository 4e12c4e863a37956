#pragma once

// Splitting, quoting and masking of command lines.

#include "td/base/files.hpp"

#include <string>
#include <vector>

namespace td::test_config {

using StringList = std::vector<std::string>;

inline void append_strings(StringList& destination, const StringList& source) {
  destination.insert(destination.end(), source.begin(), source.end());
}

// Splits `line` by the rules of ProcessStartInfo.Arguments.
StringList split_command_line(std::string_view line);
// Returns a line that split_command_line splits into `arguments`.
std::string join_command_line(const StringList& arguments);

// Returns `arguments` as a command for a POSIX shell.
std::string quote_command(const StringList& arguments);
// Returns `arguments`, in the same order, with each value that is a secret by name or form replaced by ***.
StringList mask_secrets(const StringList& arguments);
// Returns `arguments` as a command for a POSIX shell, with the values of secrets masked.
std::string format_masked_command(const StringList& arguments);
// Returns `arguments` without the options in `names`, each of which takes one value.
StringList remove_options(const StringList& arguments, std::initializer_list<std::string_view> names);

// Returns `text` with each %NAME% that names an environment variable replaced by its value.
std::string expand_variables(std::string_view text);
// Returns `path` resolved against `base`. As in MSBuild, `path` can use either directory separator.
fs::path resolve_path(const fs::path& base, std::string_view path);
// Returns the lines of the response file at `path`, except blank lines and comments.
StringList read_response_file(const fs::path& path);

} // namespace td::test_config
