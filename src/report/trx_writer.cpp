// Writes only the subset of TRX that every reader supports: flat results, the outcomes Passed, Failed and
// NotExecuted, a definition for each result, and times with seven decimals. Azure DevOps shows any other
// outcome as "not executed".

#include "td/base/hash.hpp"
#include "td/base/timestamps.hpp"
#include "td/report/interruption.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"
#include "td/report/trx.hpp"
#include "xml_writer.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <set>
#include <unordered_set>

namespace td::report {

namespace {

// Visual Studio defines these identifiers.
constexpr std::string_view k_namespace = "http://microsoft.com/schemas/VisualStudio/TeamTest/2010";
constexpr std::string_view k_unit_test_type = "13cdc9d9-ddb5-4fa4-a97d-d965ccfc6d4b";
constexpr std::string_view k_default_list = "8c84fa94-04c1-424b-9868-57a2d4851a1d";
constexpr std::string_view k_all_results_list = "19431567-8539-422a-85d7-44ee4e166bda";

std::string format_guid(std::uint64_t high, std::uint64_t low) {
  return fmt::format(FMT_COMPILE("{:08x}-{:04x}-{:04x}-{:04x}-{:012x}"), high >> 32U, (high >> 16U) & 0xFFFFU,
                     high & 0xFFFFU, low >> 48U, low & 0xFFFF'FFFF'FFFFU);
}

class TrxWriter {
public:
  TrxWriter(const Run& run, const TrxOrigin& origin) : m_run(run), m_origin(origin), m_results(run) {
    for (const Row& row : m_results.get_rows()) {
      // A test has the same ID in every run.
      const Hash module = Hasher().add(row.module->project).add(row.module->framework).finish();
      m_ids.push_back({.test = format_guid(module, hash_bytes(get_full_name(*row.test))),
                       .execution = format_guid(origin.seed, k_first_execution + m_ids.size())});
    }
  }

  Trx write_document() {
    write_header();
    write_section("Results", &TrxWriter::write_result);
    write_section("TestDefinitions", &TrxWriter::write_definition);
    write_section("TestEntries", &TrxWriter::write_entry);
    m_xml.open_element("TestLists");
    m_xml.open_element("TestList")
        .write_attribute("name", "Results Not in a List")
        .write_attribute("id", k_default_list)
        .close_element();
    m_xml.open_element("TestList")
        .write_attribute("name", "All Loaded Results")
        .write_attribute("id", k_all_results_list)
        .close_element();
    m_xml.close_element();
    write_summary();
    return {m_xml.finish_document(), std::move(m_attachments)};
  }

private:
  struct ResultIds {
    std::string test;
    std::string execution;
  };

  static constexpr std::uint64_t k_first_execution = 2; // 0 and 1 identify the run and its settings.

  void write_header() {
    const std::string start = format_timestamp(m_run.started);
    m_xml.open_element("TestRun")
        .write_attribute("id", format_guid(m_origin.seed, 0))
        .write_attribute("name", fmt::format("{}@{} {} {}", m_origin.user, m_origin.machine,
                                             start.substr(0, 10), start.substr(11, 8)))
        .write_attribute("runUser", m_origin.user)
        .write_attribute("xmlns", k_namespace);
    m_xml.open_element("Times")
        .write_attribute("creation", start)
        .write_attribute("queuing", start)
        .write_attribute("start", start)
        .write_attribute("finish", format_timestamp(add_duration(m_run.started, m_run.duration)))
        .close_element();
    m_xml.open_element("TestSettings")
        .write_attribute("name", "default")
        .write_attribute("id", format_guid(m_origin.seed, 1));
    m_xml.open_element("Deployment")
        .write_attribute("runDeploymentRoot", m_origin.directory)
        .close_element()
        .close_element();
  }

  // Writes the element `name`, calling `write_row` for each result. Omits an empty element, as Microsoft's
  // writer does, because readers expect at least one child.
  void write_section(std::string_view name, void (TrxWriter::*write_row)(const Row&, const ResultIds&)) {
    if (m_ids.empty()) {
      return;
    }
    m_xml.open_element(name);
    for (std::size_t index = 0; index < m_ids.size(); ++index) {
      (this->*write_row)(m_results.get_rows()[index], m_ids[index]);
    }
    m_xml.close_element();
  }

  void write_result(const Row& row, const ResultIds& ids) {
    const TestResult& test = *row.test;
    const Timestamp start = test.started == Timestamp() ? m_run.started : test.started;
    m_xml.open_element("UnitTestResult")
        .write_attribute("executionId", ids.execution)
        .write_attribute("testId", ids.test)
        .write_attribute("testName", get_full_name(test))
        .write_attribute("computerName", row.module->machine.empty() ? m_origin.machine : row.module->machine)
        .write_attribute("duration", format_time_span(test.duration))
        .write_attribute("startTime", format_timestamp(start))
        .write_attribute("endTime", format_timestamp(add_duration(start, test.duration)))
        .write_attribute("testType", k_unit_test_type)
        .write_attribute("outcome", is_failure(test.outcome)              ? "Failed"
                                    : test.outcome == TestOutcome::passed ? "Passed"
                                                                          : "NotExecuted")
        .write_attribute("testListId", k_default_list)
        .write_attribute("relativeResultsDirectory", ids.execution);
    write_output(test);
    write_files(test.attachments, ids.execution);
    m_xml.close_element();
  }

  void write_output(const TestResult& test) {
    const bool has_error = is_failure(test.outcome) || !test.message.empty() || !test.stack_trace.empty();
    if (!has_error && test.standard_output.empty() && test.standard_error.empty()) {
      return;
    }
    m_xml.open_element("Output")
        .write_optional_element("StdOut", test.standard_output)
        .write_optional_element("StdErr", test.standard_error);
    if (has_error) {
      // Some readers show a failure only if it has both elements.
      m_xml.open_element("ErrorInfo");
      m_xml.open_element("Message").close_with_text(format_message(test));
      m_xml.open_element("StackTrace").close_with_text(test.stack_trace);
      m_xml.close_element();
    }
    m_xml.close_element();
  }

  // Writes references to `files`. The attachments of a result belong in DIRECTORY/In/`execution`; those of
  // the run, for which `execution` is empty, belong in DIRECTORY/In.
  void write_files(const std::vector<fs::path>& files, std::string_view execution) {
    if (files.empty()) {
      return;
    }
    m_xml.open_element("ResultFiles");
    std::set<fs::path> used_names;
    for (const fs::path& source : files) {
      fs::path name = make_printable(source.filename().string());
      if (!used_names.insert(name).second) {
        // A subdirectory preserves the file name, by which coverage tools recognize their files.
        name = fmt::format("{}.d", m_attachments.size()) / name;
      }
      m_xml.open_element("ResultFile").write_attribute("path", name.generic_string()).close_element();
      m_attachments.push_back({source, fs::path(m_origin.directory) / "In" / execution / name});
    }
    m_xml.close_element();
  }

  void write_definition(const Row& row, const ResultIds& ids) {
    // Data rows can share a name, and Azure DevOps rejects a file that defines an ID twice.
    if (!m_defined_test_ids.insert(ids.test).second) {
      return;
    }
    const std::string assembly =
        row.module->assembly.empty() ? row.module->project : row.module->assembly.string();
    m_xml.open_element("UnitTest")
        .write_attribute("name", get_short_name(*row.test))
        .write_attribute("storage", assembly)
        .write_attribute("id", ids.test);
    m_xml.open_element("Execution").write_attribute("id", ids.execution).close_element();
    m_xml.open_element("TestMethod")
        .write_attribute("codeBase", assembly)
        .write_attribute("className", row.test->class_name)
        .write_attribute("name", row.test->method)
        .close_element();
    m_xml.close_element();
  }

  void write_entry(const Row& /*row*/, const ResultIds& ids) {
    m_xml.open_element("TestEntry")
        .write_attribute("testId", ids.test)
        .write_attribute("executionId", ids.execution)
        .write_attribute("testListId", k_default_list)
        .close_element();
  }

  void write_summary() {
    const Totals totals = compute_totals(m_results.get_rows());
    m_xml.open_element("ResultSummary")
        .write_attribute("outcome", totals.count_failures() > 0 ? "Failed" : "Completed");
    // The shards together form a full run, so only selection or an interruption sets isPartialRun.
    if (m_run.merged_partial || is_interrupted(m_run) ||
        (m_run.mode != Mode::shadow && summarize_selection(m_run).has_unselected_tests())) {
      m_xml.write_attribute("isPartialRun", "true");
    }
    m_xml.open_element("Counters")
        .write_attribute("total", totals.count_tests())
        .write_attribute("executed", totals.count_tests() - totals.skipped_count)
        .write_attribute("passed", totals.passed_count)
        .write_attribute("failed", totals.failed_count)
        .write_attribute("error", totals.error_count)
        .write_attribute("timeout", totals.timeout_count)
        .write_attribute("inconclusive", totals.inconclusive_count)
        .write_attribute("notExecuted", totals.skipped_count);
    for (const std::string_view unused_counter :
         {"aborted", "passedButRunAborted", "notRunnable", "disconnected", "warning", "completed",
          "inProgress", "pending"}) {
      m_xml.write_attribute(unused_counter, "0");
    }
    m_xml.close_element();
    if (const std::string savings = describe_savings(m_run); !savings.empty()) {
      m_xml.open_element("Output").write_optional_element("StdOut", savings).close_element();
    }
    std::vector<fs::path> files;
    std::ranges::transform(list_attachments(m_run), std::back_inserter(files), &RunAttachment::path);
    write_files(files, "");
    m_xml.close_element();
  }

  const Run& m_run;
  const TrxOrigin& m_origin;
  Results m_results;
  std::vector<ResultIds> m_ids; // One for each row.
  std::unordered_set<std::string_view> m_defined_test_ids;
  std::vector<TrxAttachment> m_attachments;
  XmlWriter m_xml;
};

} // namespace

Trx render_trx(const Run& run, const TrxOrigin& origin) {
  return TrxWriter(run, origin).write_document();
}

} // namespace td::report
