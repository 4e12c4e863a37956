#include "completion.hpp"

#include "td/base/text.hpp"

#include <CLI/CLI.hpp>

namespace td::cli {

namespace {

constexpr const char* k_bash = R"sh(_td() {
  mapfile -t COMPREPLY < <(td __complete "${COMP_WORDS[@]:1:COMP_CWORD}")
}
complete -o default -F _td td
)sh";

constexpr const char* k_zsh = R"sh(_td() {
  local -a found=(${(f)"$(td __complete "${(@)words[2,CURRENT]}")"})
  compadd -a found || _files
}
compdef _td td
)sh";

constexpr const char* k_fish = R"sh(function __td_complete
    set -l current (commandline --current-token --cut-at-cursor)
    td __complete (commandline --tokenize --current-process --cut-at-cursor)[2..] "$current"
end
complete --command td --condition '__td_complete | string length --quiet' --no-files --arguments '(__td_complete)'
)sh";

// Returns the values that `option` is restricted to, which its type name lists as in "text|json".
std::vector<std::string> get_allowed_values(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return type.find('|') == std::string::npos ? std::vector<std::string>() : split(type, '|');
}

std::vector<std::string> list_candidates(const CLI::App& command, const std::string& previous_argument,
                                         bool expects_option_name) {
  const CLI::Option* previous_option =
      previous_argument.starts_with('-') ? command.get_option_no_throw(previous_argument) : nullptr;
  if (previous_option != nullptr && previous_option->get_items_expected_max() > 0 && !expects_option_name) {
    return get_allowed_values(*previous_option);
  }
  std::vector<std::string> candidates;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional() != expects_option_name) {
      const std::vector<std::string> option_candidates =
          expects_option_name ? std::vector{option->get_name()} : get_allowed_values(*option);
      candidates.insert(candidates.end(), option_candidates.begin(), option_candidates.end());
    }
  }
  for (const CLI::App* subcommand : command.get_subcommands({})) {
    candidates.push_back(subcommand->get_name());
  }
  return candidates;
}

} // namespace

std::string get_completion_script(const std::string& shell) {
  return shell == "bash" ? k_bash : shell == "zsh" ? k_zsh : k_fish;
}

std::vector<std::string> find_completions(const CLI::App& app, const std::vector<std::string>& arguments) {
  const CLI::App* command = &app;
  std::string previous_argument;
  for (std::size_t index = 0; index + 1 < arguments.size(); ++index) {
    previous_argument = arguments[index];
    if (previous_argument == "--") {
      return {};
    }
    for (const CLI::App* subcommand : command->get_subcommands({})) {
      command = subcommand->get_name() == previous_argument ? subcommand : command;
    }
  }
  const std::string prefix = arguments.empty() ? "" : arguments.back();
  std::vector<std::string> completions =
      list_candidates(*command, previous_argument, prefix.starts_with('-'));
  std::erase_if(completions, [&](const std::string& candidate) { return !candidate.starts_with(prefix); });
  return completions;
}

} // namespace td::cli
