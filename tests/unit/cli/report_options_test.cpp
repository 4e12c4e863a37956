#include "support/sample_run.hpp"
#include "td/cli/config.hpp"
#include "td/report/trx.hpp"

#include <catch2/catch.hpp>

using namespace td;
using Catch::Contains;

namespace {

// A directory outside any repository, with the TRX files of two shards.
struct Shards {
  TemporaryDirectory directory;

  Shards() {
    write_file(directory.get_path() / "failed.trx", render_trx(testing::make_sample_run(), {}).text);
    write_file(directory.get_path() / "empty.trx", render_trx(testing::make_empty_run(), {}).text);
  }

  platform::ProcessResult run_td_report(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "report");
    return platform::run_process({TD_BINARY_DIR "/bin/td",
                                  arguments,
                                  directory.get_path(),
                                  {{"TF_BUILD", "True"},
                                   {"GITHUB_ACTIONS", "true"},
                                   {"GITHUB_OUTPUT", ""},
                                   {"GITHUB_STEP_SUMMARY", ""}}});
  }

  publish::ReportOptions read_reports(const std::string& json) const {
    write_file(directory.get_path() / "td.json", R"({"reports": )" + json + "}");
    commands::Options options;
    cli::read_config(directory.get_path() / "td.json", options);
    return options.reports;
  }
};

} // namespace

TEST_CASE_METHOD(Shards, "td report merges files, each once, into the requested reports") {
  const platform::ProcessResult result = run_td_report(
      {"failed.trx", "empty.trx", "./failed.trx", "--report-trx", "--report-folder", "out", "--report-junit",
       "é b.xml", "--report-azdo", "--report-azdo-severity", "Warning", "--report-github=false"});
  CHECK(result.exit.code == 3);
  CHECK_THAT(result.output, Contains("1 passed, 1 failed, 1 skipped") && Contains("out/td-results-") &&
                                Contains("task.logissue type=warning") && !Contains("::error"));
  CHECK_THAT(read_file(directory.get_path() / "é b.xml"), Contains(R"(tests="3")"));
  CHECK_THAT(run_td_report({"failed.trx"}).output, Contains("::error") && !Contains("logissue"));
  CHECK(run_td_report({"empty.trx"}).exit.is_success());
}

TEST_CASE_METHOD(Shards, "td report names the cause of an error") {
  write_file(directory.get_path() / "cut.trx", "<TestRun><Results>");
  const auto [arguments, code, cause] = GENERATE(table<std::vector<std::string>, int, std::string>({
      {{"failed.trx", "cut.trx"}, 1, "cut.trx: malformed XML"},
      {{"none.trx"}, 1, "none.trx: No such file"},
      {{"--report-html", "empty.trx", "failed.trx"}, 2, "--report-html would overwrite empty.trx"},
      {{"failed.trx", "--report-azdo-severity", "fatal"}, 2, "--report-azdo-severity"},
      {{"failed.trx", "--attachment-limit", "76"}, 2, "--attachment-limit"},
  }));
  const platform::ProcessResult result = run_td_report(arguments);
  CHECK(result.exit.code == code);
  CHECK_THAT(result.output, Contains(cause));
}

TEST_CASE_METHOD(Shards, "td.json sets the reports") {
  const publish::ReportOptions options =
      read_reports(R"({"trx": true, "junit": false, "HTML": "out\\a.html", "folder": "r",
      "azdoSeverity": "warning", "publishAzdoTestResults": true, "attachmentLimit": 2, "github": false})");
  CHECK(options.trx.value().empty());
  CHECK_FALSE(options.junit);
  CHECK(options.html == directory.get_path() / "out/a.html");
  CHECK(options.results_directory == directory.get_path() / "r");
  CHECK(options.azdo_severity == publish::Severity::warning);
  CHECK(options.azdo_publish);
  CHECK(options.max_attachment_size == 2U << 20U);
  CHECK_FALSE(options.github);

  CHECK_THROWS_WITH(read_reports(R"({"trx": 1})"),
                    Contains(R"(in "trx": expected true, false or a file name)"));
  CHECK_THROWS_WITH(read_reports(R"({"attachmentLimit": -1})"), Contains("an integer from 0 to 75"));
  CHECK_THROWS_WITH(read_reports(R"({"azdoSeverity": "fatal"})"),
                    Contains(R"(expected "error" or "warning")"));
  CHECK_THROWS_WITH(read_reports(R"({"xunit": true})"), Contains(R"(unknown key "xunit")"));
}

TEST_CASE_METHOD(Shards, "the coverage options are read and validated") {
  const publish::ReportOptions options =
      read_reports(R"({"coverage": true, "minDiffCoverage": 82.5, "coverageExclude": [".\\samples\\"]})");
  CHECK(options.coverage == fs::path());
  CHECK(options.min_diff_coverage == 82.5);
  CHECK(options.coverage_exclusions == std::vector<std::string>{"samples"});
  CHECK_THROWS_WITH(read_reports(R"({"minDiffCoverage": 101})"), Contains("from 0 to 100"));
  for (const char* percentage : {"101", "-1", "nan", "most", ""}) {
    const platform::ProcessResult result = run_td_report({"empty.trx", "--min-diff-coverage", percentage});
    CHECK(result.exit.code == 2);
    CHECK_THAT(result.output, Contains("from 0 to 100"));
  }
  CHECK_THAT(run_td_report({"empty.trx", "--min-diff-coverage", "80%"}).output,
             Contains("need a Cobertura file"));
  CHECK_THAT(run_td_report({"--report-coverage", "1.xml", "2.xml"}).output,
             Contains("would overwrite 1.xml"));
}
