#include "td/cli/cli.hpp"

#include "commands.hpp"
#include "completion.hpp"
#include "priority_options.hpp"
#include "td/base/error.hpp"
#include "td/cli/config.hpp"
#include "td/git/repository.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace td::cli {

namespace {

using commands::ExitStatus;
using commands::Terminal;

constexpr std::size_t k_max_shard_count = 1000;
// The estimated time to record a class, excluding its tests.
constexpr Seconds k_host_startup_time{0.5};

selection::Shard parse_shard(const ParsedArguments& parsed, bool is_recording) {
  std::size_t shard_index = 0;
  std::size_t shard_count = 0;
  char slash = 0;
  std::istringstream stream(parsed.shard);
  if (!(stream >> shard_index >> slash >> shard_count) || !stream.eof() || slash != '/' || shard_index < 1 ||
      shard_index > shard_count || shard_count > k_max_shard_count) {
    throw UsageError(fmt::format("--shard expects I/N with 1 <= I <= N <= {}, but got {}", k_max_shard_count,
                                 parsed.shard));
  }
  std::vector<selection::PlannedClass> plan =
      parsed.plan.empty() ? std::vector<selection::PlannedClass>() : read_plan(parsed.plan);
  for (selection::PlannedClass& planned_class : plan) {
    planned_class.runs = planned_class.runs || parsed.options.full;
  }
  return {shard_index, shard_count, std::move(plan), is_recording ? k_host_startup_time : Seconds(0.001)};
}

// Returns the options that result from the environment, td.json and `parsed`. Throws Error if one is invalid.
commands::Options resolve_options(const ParsedArguments& parsed, const CLI::App& app) {
  commands::Options options = parsed.options;
  std::error_code error;
  options.directory = fs::canonical(parsed.repo, error);
  if (error) {
    throw Error(fmt::format("cannot use {} as the working directory: {}", parsed.repo, error.message()));
  }
  options.map = parsed.map.empty() ? fs::path() : fs::absolute(parsed.map);
  if (!parsed.shard.empty()) {
    options.shard = parse_shard(parsed, app.got_subcommand("record"));
  }
  resolve_priority_options(parsed.plan, options);
  if (!parsed.plan.empty() && parsed.shard.empty() && !options.priority.budgeted_classes) {
    throw UsageError("--plan needs --shard, or else --budget or --remaining and a plan with a budget");
  }
  const std::string run_all = CLI::detail::to_lower(platform::get_variable(k_run_all_variable).value_or(""));
  if (parsed.all) {
    options.run_all = "--all";
  } else if (!run_all.empty() && run_all != "0" && run_all != "false") {
    options.run_all = k_run_all_variable;
  }
  const fs::path working_directory = options.directory; // td.json may move `dotnet test` to the root.
  if (parsed.needs_repository) {
    if (const fs::path config = git::Repository(options.directory).get_root() / "td.json";
        fs::exists(config)) {
      read_config(config, options);
    }
  }
  parsed.reports.apply_overrides(options.reports, working_directory);
  options.reload = [&] { return resolve_options(parsed, app); };
  return options;
}

// Runs the parsed command. If a command that runs tests is interrupted before it has a Reporter, such as
// during the build, writes reports without test results, so that no report of an earlier run remains.
ExitStatus run_command(const ParsedArguments& parsed, const CLI::App& app, Terminal& terminal) {
  commands::Options options = resolve_options(parsed, app);
  bool has_reported = false;
  options.reports.on_report = [&] { has_reported = true; };
  try {
    return parsed.command(options, terminal);
  } catch (const Interrupted&) {
    if (!has_reported && !options.dry_run && (app.got_subcommand("test") || app.got_subcommand("record"))) {
      const publish::Reporter reporter(options.reports,
                                       terminal.make_sink()); // Its destructor writes the reports.
    }
    throw;
  }
}

} // namespace

ExitCode run_command_line(std::vector<std::string> arguments) {
  ParsedArguments parsed;
  CLI::App app("td runs only the .NET tests that a change can affect.", "td");
  add_commands(app, parsed);
  if (!arguments.empty() && arguments.front() == k_complete_command) {
    for (const std::string& completion : find_completions(app, {arguments.begin() + 1, arguments.end()})) {
      fmt::print("{}\n", completion);
    }
    return ExitCode::success;
  }
  // The arguments after "--" are removed first, because CLI11 would parse them.
  if (const auto separator = std::ranges::find(arguments, "--"); separator != arguments.end()) {
    parsed.options.dotnet_arguments.assign(separator + 1, arguments.end());
    arguments.erase(separator, arguments.end());
  }
  try {
    std::ranges::reverse(arguments);
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitCode::success : ExitCode::bad_command_line;
  }

  Terminal terminal(parsed.verbose ? commands::Verbosity::verbose : commands::Verbosity::normal);
  try {
    const platform::ProcessReaper reaper;
    platform::catch_interrupts();
    const ExitStatus status = run_command(parsed, app, terminal);
    return status == ExitStatus::passed   ? ExitCode::success
           : status == ExitStatus::failed ? ExitCode::tests_failed
                                          : ExitCode::coverage_gate_failed;
  } catch (const UsageError& error) {
    terminal.print_warning(error.what());
    return ExitCode::bad_command_line;
  } catch (const Interrupted& error) {
    terminal.print_warning(error.what());
    return ExitCode::interrupted;
  } catch (const std::exception& error) {
    terminal.print_warning(error.what());
    return ExitCode::td_failed;
  }
}

} // namespace td::cli
