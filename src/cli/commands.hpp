#pragma once

#include "report_options.hpp"
#include "td/audit/audit.hpp"

namespace td::cli {

constexpr const char* k_run_all_variable = "TD_RUN_ALL";

// The parsed command line, before td.json and environment variables are applied.
struct ParsedArguments {
  commands::Options options;
  audit::Options audit;
  std::string repo = ".";
  std::string map;
  std::string shard;
  std::string plan;
  std::string format = "text";
  std::string subject;
  std::vector<std::string> files;
  ReportOverrides reports;
  bool verbose = false;
  bool all = false;
  bool needs_repository = true;
  std::function<commands::ExitStatus(const commands::Options&, commands::Terminal&)> command;
};

// Adds td's commands and options to `app`. Parsing a command line with `app` then fills in `parsed`.
void add_commands(CLI::App& app, ParsedArguments& parsed);

} // namespace td::cli
