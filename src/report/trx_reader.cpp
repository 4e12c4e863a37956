// Accepts the variants that TRX writers produce: either XML namespace, nested results, results of any test
// type, and missing definitions or attributes. The counters are ignored, because writers compute them
// differently.

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/base/timestamps.hpp"
#include "td/report/results.hpp"
#include "td/report/trx.hpp"
#include "xml_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

namespace td::report {

using pugi::xml_node;

namespace {

constexpr int k_max_depth = 32;

std::string_view get_attribute(xml_node node, const char* name) {
  return node.attribute(name).value();
}

bool is_one_of(std::string_view value, std::initializer_list<std::string_view> candidates) {
  return std::ranges::any_of(candidates, [&](std::string_view candidate) {
    return value.size() == candidate.size() && (value == candidate || equals_ignoring_case(value, candidate));
  });
}

// Returns the outcome of `result`. Inconclusive maps to skipped, because a runner that counts it as a failure
// writes Failed.
TestOutcome read_outcome(xml_node result) {
  const std::string_view value = get_attribute(result, "outcome");
  if (is_one_of(value, {"Passed", "PassedButRunAborted", "Completed", "Warning"})) {
    return TestOutcome::passed;
  }
  if (is_one_of(value, {"NotExecuted", "Inconclusive", "Pending"})) {
    return TestOutcome::skipped;
  }
  return is_one_of(value, {"Failed"})    ? TestOutcome::failed
         : is_one_of(value, {"Timeout"}) ? TestOutcome::timeout
                                         : TestOutcome::error;
}

// Reverses format_message: moves the prefix of `test.message` into `test.outcome`.
void parse_message_prefix(TestResult& test) {
  for (const TestOutcome outcome : {TestOutcome::error, TestOutcome::timeout, TestOutcome::inconclusive}) {
    if (test.outcome == TestOutcome::failed && test.message.starts_with(get_message_prefix(outcome))) {
      test.outcome = outcome;
      test.message.erase(0, get_message_prefix(outcome).size());
    }
  }
}

// Removes the assembly name that old writers append to `class_name` after a comma. Commas inside brackets
// belong to generic arguments or fixture arguments.
std::string_view strip_assembly_name(std::string_view class_name) {
  const std::size_t last_bracket = class_name.find_last_of(")]>");
  return class_name.substr(0,
                           class_name.find(", ", last_bracket == std::string_view::npos ? 0 : last_bracket));
}

fs::path to_portable_path(std::string_view text) {
  return replace_all(text, "\\", "/");
}

// Returns the target framework in `assembly`, a path such as bin/Debug/net11.0/linux-x64/Shop.Tests.dll, or
// an empty string if it has none.
std::string infer_framework(const fs::path& assembly) {
  std::string framework;
  for (const fs::path& part : assembly.parent_path()) {
    const std::string name = part.string();
    const std::size_t digit_offset = name.find_first_of("0123456789");
    if (digit_offset != std::string::npos &&
        is_one_of(name.substr(0, digit_offset), {"net", "netcoreapp", "debug_net", "release_net"})) {
      framework = name.substr(name.find('_') < digit_offset ? name.find('_') + 1 : 0);
    }
  }
  return framework;
}

class TrxReader {
public:
  TrxReader(xml_node root, const fs::path& directory, Run& merged_run)
      : m_root(root), m_merged_run(merged_run) {
    const xml_node settings =
        root.child("TestSettings").empty() ? root.child("TestRunConfiguration") : root.child("TestSettings");
    m_directory = directory;
    m_attachment_directory =
        directory / to_portable_path(get_attribute(settings.child("Deployment"), "runDeploymentRoot")) / "In";
    for (const xml_node definition : root.child("TestDefinitions").children()) {
      m_definitions.emplace(get_attribute(definition, "id"), definition);
    }
  }

  void read_run() {
    read_times();
    read_results(m_root.child("Results"), 0);
    read_summary(m_root.child("ResultSummary"));
  }

private:
  void read_times() {
    const xml_node times = m_root.child("Times");
    const std::optional<Timestamp> start = parse_timestamp(get_attribute(times, "start"));
    if (!start) {
      return;
    }
    m_started = *start;
    const Timestamp finish =
        std::max({m_started, parse_timestamp(get_attribute(times, "finish")).value_or(m_started),
                  add_duration(m_merged_run.started, m_merged_run.duration)});
    m_merged_run.started =
        m_merged_run.started == Timestamp() ? m_started : std::min(m_merged_run.started, m_started);
    m_merged_run.duration = finish - m_merged_run.started;
  }

  // Reads the results under `parent`. A result with inner results is replaced by them, and is added too only
  // if it failed and none of them did.
  void read_results(xml_node parent, int depth) {
    if (depth > k_max_depth) {
      throw Error(fmt::format("results are nested more than {} deep", k_max_depth));
    }
    for (const xml_node result : parent.children()) {
      if (result.type() != pugi::node_element) {
        continue;
      }
      const std::size_t results_before = m_result_count;
      const std::size_t failures_before = m_failure_count;
      read_results(result.child("InnerResults"), depth + 1);
      if (m_result_count == results_before ||
          (m_failure_count == failures_before && is_failure(read_outcome(result)))) {
        read_result(result);
      }
    }
  }

  void read_result(xml_node result) {
    const auto found = m_definitions.find(get_attribute(result, "testId"));
    const xml_node definition = found == m_definitions.end() ? xml_node() : found->second;
    const xml_node method = definition.child("TestMethod");
    const xml_node output = result.child("Output");
    TestResult test{.class_name = std::string(strip_assembly_name(get_attribute(method, "className"))),
                    .method = std::string(get_attribute(method, "name")),
                    .display_name = std::string(get_attribute(result, "testName")),
                    .outcome = read_outcome(result),
                    .started = parse_timestamp(get_attribute(result, "startTime")).value_or(m_started),
                    .duration = parse_time_span(get_attribute(result, "duration")).value_or(Seconds::zero()),
                    .message = output.child("ErrorInfo").child_value("Message"),
                    .stack_trace = output.child("ErrorInfo").child_value("StackTrace"),
                    .standard_output = output.child_value("StdOut"),
                    .standard_error = output.child_value("StdErr")};
    parse_message_prefix(test);
    if (!result.child("ResultFiles").empty() || !result.child("CollectorDataEntries").empty()) {
      const std::string_view subdirectory = get_attribute(result, "relativeResultsDirectory");
      test.attachments = read_attachments(
          result,
          m_attachment_directory /
              to_portable_path(subdirectory.empty() ? get_attribute(result, "executionId") : subdirectory));
    }
    ++m_result_count;
    m_failure_count += is_failure(test.outcome) ? 1 : 0;
    const std::string_view code_base = get_attribute(method, "codeBase");
    get_module_result(code_base.empty() ? get_attribute(definition, "storage") : code_base,
                      get_attribute(result, "computerName"))
        .tests.push_back(std::move(test));
  }

  // Returns the attachments of `parent`, resolved against `directory`. A TRX file is untrusted input and its
  // attachments are copied and uploaded, so paths outside the file's directory are ignored with a warning.
  std::vector<fs::path> read_attachments(xml_node parent, const fs::path& directory) {
    std::vector<fs::path> files;
    const auto add_file = [&](std::string_view name) {
      const fs::path file = (directory / to_portable_path(name)).lexically_normal();
      if (get_relative_path(m_directory, file)) {
        files.push_back(file);
      } else {
        m_merged_run.notes.push_back(
            fmt::format("the attachment {} is ignored: it is outside {}", name, m_directory.string()));
      }
    };
    for (const xml_node file : parent.child("ResultFiles").children("ResultFile")) {
      add_file(get_attribute(file, "path"));
    }
    for (const xml_node collector : parent.child("CollectorDataEntries").children("Collector")) {
      for (const xml_node file : collector.child("UriAttachments").children("UriAttachment")) {
        add_file(get_attribute(file.child("A"), "href"));
      }
    }
    return files;
  }

  void read_summary(xml_node summary) {
    m_merged_run.merged_partial = m_merged_run.merged_partial || summary.attribute("isPartialRun").as_bool();
    const std::vector<fs::path> files = read_attachments(summary, m_attachment_directory);
    const std::string failure = read_host_failure(summary);
    if (files.empty() && failure.empty()) {
      return;
    }
    // TRX does not associate run-level attachments or errors with an assembly.
    ModuleResult& result = m_module_indexes.size() == 1
                               ? *m_merged_run.modules[m_module_indexes.begin()->second].result
                               : get_module_result("", "");
    result.attachments.insert(result.attachments.end(), files.begin(), files.end());
    result.host_failure += (result.host_failure.empty() || failure.empty() ? "" : "\n") + failure;
    result.timed_out =
        result.timed_out || (!failure.empty() && is_one_of(get_attribute(summary, "outcome"), {"Timeout"}));
  }

  // Returns the test host failure that `summary` describes, or an empty string. An error entry is not
  // sufficient evidence, because adapters also log each failed test as a run-level error.
  std::string read_host_failure(xml_node summary) const {
    std::vector<std::string> errors;
    bool has_crashed = false;
    for (const xml_node info : summary.child("RunInfos").children("RunInfo")) {
      const std::string_view text = trim(info.child_value("Text"));
      if (is_one_of(get_attribute(info, "outcome"), {"Error", "Aborted", "Timeout"}) &&
          !text.ends_with("[FAIL]")) {
        errors.emplace_back(text);
        has_crashed = has_crashed || text.find("run was aborted") != std::string_view::npos ||
                      text.find("crashed") != std::string_view::npos;
      }
    }
    const std::string_view outcome = get_attribute(summary, "outcome");
    const bool is_aborted = is_one_of(outcome, {"Error", "Aborted", "Timeout"});
    const bool is_unexplained = m_failure_count == 0 && (is_aborted || is_one_of(outcome, {"Failed"}));
    has_crashed = has_crashed || (is_aborted && !errors.empty());
    if (!has_crashed && !is_unexplained) {
      return "";
    }
    const std::string text = join(errors, "\n");
    return text.empty() ? fmt::format("the test run has the outcome {}, but no test failed", outcome) : text;
  }

  ModuleResult& get_module_result(std::string_view assembly, std::string_view machine) {
    const auto [entry, is_new] =
        m_module_indexes.try_emplace({assembly, machine}, m_merged_run.modules.size());
    if (is_new) {
      const fs::path path = to_portable_path(assembly);
      const auto existing_module = std::ranges::find_if(m_merged_run.modules, [&](const Module& module) {
        return module.assembly == path && module.machine == machine;
      });
      entry->second = static_cast<std::size_t>(existing_module - m_merged_run.modules.begin());
      if (existing_module == m_merged_run.modules.end()) {
        m_merged_run.modules.push_back({.project = path.has_filename() ? path.filename().string() : "Tests",
                                        .framework = infer_framework(path),
                                        .assembly = path,
                                        .action = ModuleAction::run_unfiltered,
                                        .result = ModuleResult{.started = m_started},
                                        .machine = std::string(machine)});
      }
    }
    return *m_merged_run.modules[entry->second].result;
  }

  xml_node m_root;
  Run& m_merged_run;
  fs::path m_directory;
  fs::path m_attachment_directory;
  Timestamp m_started;
  std::unordered_map<std::string_view, xml_node> m_definitions;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t>
      m_module_indexes; // Keyed by assembly and machine.
  std::size_t m_result_count = 0;
  std::size_t m_failure_count = 0;
};

} // namespace

void read_trx(std::string bytes, const fs::path& directory, Run& merged_run) {
  const pugi::xml_document document = parse_xml(bytes);
  const xml_node root = document.document_element();
  if (std::string_view(root.name()) != "TestRun") {
    throw Error(fmt::format("not a TRX file: its root element is <{}>, not <TestRun>", root.name()));
  }
  merged_run.mode = Mode::merge;
  TrxReader(root, directory, merged_run).read_run();
}

} // namespace td::report
