#pragma once

#include <string>
#include <vector>

namespace CLI { // NOLINT(readability-identifier-naming)
class App;
}

namespace td::cli {

// The completion scripts call td with this command and the current arguments, so they need no update when
// td's options change.
constexpr std::string_view k_complete_command = "__complete";

// Returns the completion script for `shell`.
std::string get_completion_script(const std::string& shell);
// Returns the completions of the last of `arguments`. If there are none, the shell completes file names.
std::vector<std::string> find_completions(const CLI::App& app, const std::vector<std::string>& arguments);

} // namespace td::cli
