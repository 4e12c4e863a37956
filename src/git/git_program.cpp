#include "git_program.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/platform/separate_output.hpp"

#include <fmt/core.h>

#include <charconv>

namespace td::git {

namespace {

// Returns the records of `output`, each of which ends with a null character.
std::vector<std::string_view> split_records(std::string_view output) {
  std::vector<std::string_view> records;
  for (std::size_t end = 0; (end = output.find('\0')) != std::string_view::npos;
       output.remove_prefix(end + 1)) {
    records.push_back(output.substr(0, end));
  }
  return records;
}

// Removes the text up to and including `terminator` from `record`, and returns it without `terminator`.
std::string_view take_field(std::string_view& record, char terminator) {
  const std::size_t end = record.find(terminator);
  if (end == std::string_view::npos) {
    throw Error(fmt::format("git printed the malformed entry \"{}\"", record));
  }
  const std::string_view field = record.substr(0, end);
  record.remove_prefix(end + 1);
  return field;
}

std::uint32_t parse_mode(std::string_view text) {
  std::uint32_t mode = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), mode, 8).ec != std::errc()) {
    throw Error(fmt::format("git printed the malformed mode \"{}\"", text));
  }
  return mode;
}

} // namespace

std::string GitProgram::run_command(const std::vector<std::string>& arguments) const {
  const std::optional<fs::path> program = platform::find_program("git");
  if (!program) {
    throw Error("git is not in PATH");
  }
  // An explicit --git-dir also works in a checkout that belongs to another user. In a git hook,
  // GIT_INDEX_FILE may name a temporary index, or that of the superproject.
  platform::Command command{.program = program->string(),
                            .arguments = {"--git-dir", m_git_directory.string(), "--work-tree",
                                          m_root.string(), "-c", "core.fsmonitor=false"},
                            .directory = m_root,
                            .environment = {{"GIT_INDEX_FILE", (m_git_directory / "index").string()},
                                            {"GIT_NO_LAZY_FETCH", "1"},
                                            {"GIT_ALLOW_PROTOCOL", "none"}}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  platform::SeparateOutput result = platform::run_with_separate_output(std::move(command));
  if (!result.exit.is_success()) {
    throw Error(
        fmt::format("git {} failed: {}", arguments.front(), join(split(result.standard_error, '\n'), " ")));
  }
  return std::move(result.standard_output);
}

std::optional<std::string> GitProgram::try_run_command(const std::vector<std::string>& arguments) const {
  try {
    return run_command(arguments);
  } catch (const Error&) {
    return std::nullopt;
  }
}

PathSet GitProgram::list_paths(std::vector<std::string> options) const {
  options.insert(options.begin(), {"ls-files", "-z", "--exclude-standard"});
  const std::string output = run_command(options);
  PathSet paths;
  for (const std::string_view path : split_records(output)) {
    paths.insert(remove_trailing_slash(path));
  }
  return paths;
}

// A record is "TAG MODE ID STAGE\tPATH". The tag is S for skip-worktree, and in lower case for
// assume-unchanged.
std::vector<Entry> parse_index_listing(std::string_view output) {
  std::vector<Entry> entries;
  for (std::string_view record : split_records(output)) {
    Entry& entry = entries.emplace_back();
    const std::string_view tag = take_field(record, ' ');
    entry.has_skip_worktree = equals_ignoring_case(tag, "S");
    entry.has_assume_unchanged = tag == to_lower(tag);
    entry.mode = parse_mode(take_field(record, ' '));
    entry.object_id = take_field(record, ' ');
    entry.is_unmerged = take_field(record, '\t') != "0";
    entry.path = record;
  }
  return entries;
}

// A record is "MODE TYPE ID\tPATH".
std::vector<Entry> parse_tree_listing(std::string_view output) {
  std::vector<Entry> entries;
  for (std::string_view record : split_records(output)) {
    Entry& entry = entries.emplace_back();
    entry.mode = parse_mode(take_field(record, ' '));
    take_field(record, ' ');
    entry.object_id = take_field(record, '\t');
    entry.path = record;
  }
  return entries;
}

} // namespace td::git
