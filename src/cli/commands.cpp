#include "commands.hpp"

#include "completion.hpp"
#include "priority_options.hpp"
#include "td/base/text.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

namespace td::cli {

namespace {

using commands::ExitStatus;
using commands::Terminal;

// Adds the subcommand `name` with the common options. If it is invoked, parsing stores `action` in
// `parsed.command`.
template <typename Action>
CLI::App* add_command(CLI::App& parent, ParsedArguments& parsed, const char* name, const char* description,
                      const char* example, Action action) {
  CLI::App* command = parent.add_subcommand(name, description);
  command->footer(fmt::format("Example: {}", example));
  command->add_option("--repo", parsed.repo, "Use this working directory")->type_name("DIR");
  command->add_option("--map", parsed.map, "The map file (default: .td/map.db in the repository)")
      ->type_name("FILE");
  command->add_flag("-v,--verbose", parsed.verbose,
                    "Show the selection reason of each class, and each command that td runs");
  command->callback([&parsed, action] {
    parsed.command = [action](const commands::Options& options, Terminal& terminal) {
      if constexpr (std::is_void_v<decltype(action(options, terminal))>) {
        action(options, terminal);
        return ExitStatus::passed;
      } else {
        return action(options, terminal);
      }
    };
  });
  return command;
}

template <typename Target>
void add_duration_option(CLI::App* command, const char* name, Target& target, const char* description) {
  const std::map<std::string, double> units{{"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  command
      ->add_option_function<double>(
          name, [&target](double seconds) { target = Seconds(seconds); }, description)
      ->transform(CLI::AsNumberWithUnit(units).description(""))
      ->check(CLI::Range(0.0, 1e7).description(""))
      ->type_name("TIME");
}

// Restricts `option` to `values`. Shell completion reads them from the type name.
void restrict_values(CLI::Option* option, const std::vector<std::string>& values) {
  option->check(CLI::IsMember(values).description(""))->type_name(join(values, "|"));
}

void make_repository_optional(CLI::App* command, ParsedArguments& parsed) {
  command->preparse_callback([&parsed](std::size_t) { parsed.needs_repository = false; });
}

void add_base_option(CLI::App* command, ParsedArguments& parsed) {
  command
      ->add_option(
          "--base", parsed.options.base,
          "The git ref to compare with (default: the pull request's base, else origin's default branch)")
      ->type_name("REF");
}

void add_selection_options(CLI::App* command, ParsedArguments& parsed) {
  add_base_option(command, parsed);
  command->add_flag("--all", parsed.all, fmt::format("Select every test, as {}=1 does", k_run_all_variable));
}

void add_shard_options(CLI::App* command, ParsedArguments& parsed) {
  command->add_option("--shard", parsed.shard, "Run only shard I of N, counting from 1")->type_name("I/N");
  command
      ->add_option("--plan", parsed.plan,
                   "Balance the shards and divide the budget by this output of `td affected --format json`")
      ->type_name("FILE");
}

CLI::Option* add_parallel_option(CLI::App* command, ParsedArguments& parsed) {
  return command
      ->add_option("--parallel", parsed.options.recording.parallelism,
                   "The number of classes to record concurrently (default: as dotnet test would run them)")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N");
}

void add_format_option(CLI::App* command, ParsedArguments& parsed) {
  restrict_values(command->add_option("--format", parsed.format, "The output format"), {"text", "json"});
}

void add_audit_command(CLI::App& app, ParsedArguments& parsed) {
  audit::Options& options = parsed.audit;
  CLI::App* command = add_command(
      app, parsed, "audit", "Measure missed failures and saved time in a scratch copy of the repository",
      "td audit --faults 50 --time-limit 10m",
      [&](const commands::Options& resolved_options, Terminal& terminal) {
        options.as_json = parsed.format == "json";
        return audit::run_audit(resolved_options, options, terminal);
      });
  CLI::Option* history =
      command
          ->add_option("--history", options.commit_count,
                       "Replay the last N commits that change code instead of injecting mutants")
          ->check(CLI::Range(1, 10000).description(""))
          ->type_name("N");
  command
      ->add_option("--map-age", options.map_age,
                   "Replay, or also calibrate budgets, with a map that is N commits behind (default: 0)")
      ->type_name("N");
  command
      ->add_option("--parallel", options.worker_count,
                   "The number of mutants to test at once (default: up to 4, if the tests share nothing)")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N")
      ->excludes(history);
  command->add_flag("--dry-run", parsed.options.dry_run, "Replay without running and timing the tests")
      ->needs(history);
  command->add_option("--faults", options.mutant_count, "The number of mutants to inject (default: 100)")
      ->check(CLI::Range(1, 1000000).description(""))
      ->type_name("N")
      ->excludes(history);
  command->add_option("--kinds", options.kinds, "Inject only these kinds of mutant")
      ->delimiter(',')
      ->check(CLI::IsMember(audit::list_mutation_kinds()))
      ->type_name("KIND,...")
      ->excludes(history);
  command->add_option("--seed", options.seed, "The random seed that determines the mutants (default: 1)")
      ->type_name("N")
      ->excludes(history);
  add_duration_option(command, "--time-limit", options.time_limit,
                      "Stop and report the results after this time (default: 30m)");
  add_format_option(command, parsed);
}

void add_report_command(CLI::App& app, ParsedArguments& parsed) {
  CLI::App* command =
      add_command(app, parsed, "report", "Merge TRX and coverage files into any of the reports",
                  "td report shard-1.trx shard-2.trx --report-html all.html",
                  [&](const commands::Options& resolved_options, Terminal& terminal) {
                    reject_input_as_output(*app.get_subcommand("report"));
                    return commands::run_report_command(resolved_options,
                                                        {parsed.files.begin(), parsed.files.end()}, terminal);
                  });
  command->remove_option(command->get_option("--map"));
  command->add_option("files", parsed.files, "The TRX and Cobertura files to read")
      ->required()
      ->type_name("FILE");
  add_base_option(command, parsed);
  parsed.reports.add_options(*command);
  make_repository_optional(command, parsed);
}

void add_map_command(CLI::App& app, ParsedArguments& parsed) {
  CLI::App* map = app.add_subcommand("map", "Inspect and merge maps")->require_subcommand(1);
  add_command(*map, parsed, "info",
              "Show a map's age, size and test configurations, and the classes that always run",
              "td map info", commands::run_map_info_command);
  add_command(*map, parsed, "merge", "Merge other maps into the map", "td map merge shard-1.db shard-2.db",
              [&](const commands::Options& resolved_options, Terminal& terminal) {
                commands::run_map_merge_command(resolved_options, {parsed.files.begin(), parsed.files.end()},
                                                terminal);
              })
      ->add_option("maps", parsed.files, "The maps to merge")
      ->required()
      ->type_name("FILE");
  make_repository_optional(map, parsed);
}

void add_completion_command(CLI::App& app, ParsedArguments& parsed) {
  CLI::App* command =
      add_command(app, parsed, "completion", "Print a shell completion script",
                  "source <(td completion bash)", [&](const commands::Options&, Terminal& terminal) {
                    terminal.print_lines(get_completion_script(parsed.subject));
                  });
  for (const char* name : {"--repo", "--map", "--verbose"}) {
    command->remove_option(command->get_option(name));
  }
  restrict_values(command->add_option("shell", parsed.subject, "The shell")->required(),
                  {"bash", "zsh", "fish"});
  make_repository_optional(command, parsed);
}

} // namespace

void add_commands(CLI::App& app, ParsedArguments& parsed) {
  app.footer("Arguments after -- are passed to `dotnet test`.\n"
             "Exit codes: 0 success, 1 td or the build failed, 2 invalid command line, 3 tests failed,\n"
             "4 diff coverage is too low or unknown.");
  app.set_version_flag("--version", "td " TD_VERSION);
  app.require_subcommand(1);
  commands::Options& options = parsed.options;

  CLI::App* record = add_command(app, parsed, "record", "Record the dependencies of each test class",
                                 "td record -- --filter Category!=Slow", commands::run_record_command);
  record->add_flag("--full", options.full, "Record every class, including those with a valid trace");
  add_parallel_option(record, parsed);
  add_duration_option(record, "--time-limit", options.recording.time_limit,
                      "Stop recording after this time, such as 50m");
  add_duration_option(record, "--class-limit", options.recording.class_timeout,
                      "The timeout for one class (default: 15m)");
  add_duration_option(record, "--start-up-budget", options.recording.startup_budget,
                      "Batch a project's classes if their total startup time exceeds this (default: 5m)");
  add_duration_option(record, "--split-above", options.recording.split_above,
                      "Record each method separately if a class takes longer (default: 10s)");
  add_shard_options(record, parsed);
  add_base_option(record, parsed);
  parsed.reports.add_options(*record);

  CLI::App* test = add_command(app, parsed, "test", "Run the test classes that a change can affect",
                               "td test --base origin/main -- -c Release", commands::run_test_command);
  add_selection_options(test, parsed);
  CLI::Option* dry_run = test->add_flag("--dry-run", options.dry_run, "Show the plan without running tests");
  test->add_flag("--shadow", options.shadow,
                 "Run all tests, and report the failures that selection would miss")
      ->excludes(dry_run);
  add_shard_options(test, parsed);
  test->get_option("--shadow")->excludes("--shard");
  add_parallel_option(test, parsed)
      ->needs(
          test->add_flag("--record", options.records_traces, "Also store the traces of the classes that run")
              ->excludes("--shadow"));
  add_priority_options(*test, options.priority);
  parsed.reports.add_options(*test);

  CLI::App* watch = add_command(app, parsed, "watch", "Run the affected test classes after each save",
                                "td watch", commands::run_watch_command);
  add_base_option(watch, parsed);
  add_parallel_option(watch, parsed);

  CLI::App* affected =
      add_command(app, parsed, "affected", "List the test classes that a change can affect",
                  "td affected --base origin/main --format json",
                  [&](const commands::Options& resolved_options, Terminal& terminal) {
                    commands::run_affected_command(resolved_options, parsed.format == "json", terminal);
                  });
  add_selection_options(affected, parsed);
  add_priority_options(*affected, options.priority);
  add_format_option(affected, parsed);

  CLI::App* why = add_command(
      app, parsed, "why", "Explain why a class is selected or not, or which classes cover a file",
      "td why CartTests", [&](const commands::Options& resolved_options, Terminal& terminal) {
        const fs::path file = fs::canonical(parsed.repo) / parsed.subject;
        commands::run_why_command(resolved_options,
                                  fs::is_regular_file(file) ? file.string() : parsed.subject, terminal);
      });
  why->add_option("subject", parsed.subject, "A test class or a file")->required()->type_name("");
  add_base_option(why, parsed);

  CLI::App* coverage =
      add_command(app, parsed, "coverage", "Write the coverage report from the map, without running tests",
                  "td coverage --report-coverage coverage.xml", commands::run_coverage_command);
  add_base_option(coverage, parsed);
  parsed.reports.add_coverage_command_options(*coverage);

  add_audit_command(app, parsed);
  add_report_command(app, parsed);

  add_base_option(add_command(app, parsed, "doctor",
                              "Check the SDK, git, the tracer, the projects and the map", "td doctor",
                              commands::run_doctor_command),
                  parsed);

  add_map_command(app, parsed);
  add_completion_command(app, parsed);
}

} // namespace td::cli
