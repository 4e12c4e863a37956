#include "coverage_run.hpp"
#include "run_model.hpp"
#include "td/base/error.hpp"
#include "td/commands/commands.hpp"
#include "td/git/repository.hpp"
#include "td/report/coverage_formats.hpp"
#include "td/report/trx.hpp"

#include <fmt/core.h>

#include <set>

namespace td::commands {

namespace {

// Returns `directory` outside a repository. Only annotations need the root, so a merge works in a job without
// a checkout.
fs::path find_repository_root(const fs::path& directory) {
  try {
    return git::Repository(directory).get_root();
  } catch (const Error&) {
    return directory;
  }
}

} // namespace

ExitStatus run_report_command(const Options& options, const std::vector<fs::path>& files,
                              Terminal& terminal) {
  report::Run run{.mode = report::Mode::merge, .root = find_repository_root(options.directory)};
  std::optional<SuiteCoverage> coverage;
  std::set<fs::path> seen;
  for (const fs::path& name : files) {
    // Patterns that overlap must not count a result twice.
    const fs::path file = fs::weakly_canonical(options.directory / name);
    if (!seen.insert(file).second) {
      continue;
    }
    std::string bytes = read_file(file);
    try {
      if (report::is_lcov_path(file)) {
        throw Error("td merges coverage only from Cobertura files");
      }
      if (report::is_cobertura(bytes)) {
        merge_suite_coverage(report::read_cobertura(std::move(bytes)),
                             coverage ? *coverage : coverage.emplace());
      } else {
        report::read_trx(std::move(bytes), file.parent_path(), run);
      }
    } catch (const Error& error) {
      throw Error(fmt::format("{}: {}", name.string(), error.what()));
    }
  }
  if (coverage) {
    add_merged_coverage(options, std::move(*coverage), run);
  } else if (options.reports.needs_coverage()) {
    throw UsageError("--report-coverage and --min-diff-coverage need a Cobertura file among the input files");
  }
  for (const std::string& note : run.notes) {
    terminal.print_warning(note);
  }
  publish::Reporter reporter(options.reports, terminal.make_sink());
  return finish_run(run, reporter, terminal);
}

} // namespace td::commands
