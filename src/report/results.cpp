#include "td/report/results.hpp"

#include "td/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::report {

namespace {

TestResult make_host_failure_result(const Module& module) {
  const ModuleResult& result = *module.result;
  return {.class_name = fs::path(module.project).stem().string(),
          .method = "TestHost",
          .display_name =
              module.framework.empty() ? "Test host" : fmt::format("Test host ({})", module.framework),
          .outcome = result.timed_out ? TestOutcome::timeout : TestOutcome::error,
          .started = result.started,
          .message = result.host_failure.empty() ? "the test host hung" : result.host_failure};
}

} // namespace

void Totals::add_result(const TestResult& test) {
  duration += test.duration;
  switch (test.outcome) {
  case TestOutcome::passed:
    ++passed_count;
    break;
  case TestOutcome::skipped:
    ++skipped_count;
    break;
  case TestOutcome::failed:
    ++failed_count;
    break;
  case TestOutcome::error:
    ++error_count;
    break;
  case TestOutcome::timeout:
    ++timeout_count;
    break;
  case TestOutcome::inconclusive:
    ++inconclusive_count;
    break;
  }
}

Results::Results(const Run& run) {
  for (const Module& module : run.modules) {
    m_module_starts.push_back(m_rows.size());
    if (!module.result) {
      continue;
    }
    if (!module.result->host_failure.empty() || module.result->timed_out) {
      m_rows.push_back({&module, &m_host_failures.emplace_back(make_host_failure_result(module)), true});
    }
    for (const TestResult& test : module.result->tests) {
      m_rows.push_back({&module, &test});
    }
  }
  m_module_starts.push_back(m_rows.size());
}

std::span<const Row> Results::get_module_rows(std::size_t module_index) const {
  return get_rows().subspan(m_module_starts[module_index],
                            m_module_starts[module_index + 1] - m_module_starts[module_index]);
}

std::vector<Row> Results::get_failures() const {
  std::vector<Row> rows;
  std::ranges::copy_if(m_rows, std::back_inserter(rows),
                       [](const Row& row) { return is_failure(row.test->outcome); });
  return rows;
}

std::vector<RunAttachment> list_attachments(const Run& run) {
  std::vector<RunAttachment> files;
  for (const Module& module : run.modules) {
    if (!module.result) {
      continue;
    }
    for (const fs::path& path : module.result->attachments) {
      if (std::ranges::find(files, path, &RunAttachment::path) == files.end()) {
        files.push_back({&module, path});
      }
    }
  }
  return files;
}

Totals compute_totals(std::span<const Row> rows) {
  Totals totals;
  for (const Row& row : rows) {
    totals.add_result(*row.test);
  }
  return totals;
}

std::string describe_totals(const Totals& totals) {
  std::string text = fmt::format("{} passed", totals.passed_count);
  if (totals.count_failures() > 0) {
    text += fmt::format(", {} failed", totals.count_failures());
  }
  if (totals.skipped_count > 0) {
    text += fmt::format(", {} skipped", totals.skipped_count);
  }
  return text;
}

std::string format_title(const Run& run, const Totals& totals) {
  if (totals.count_failures() > 0) {
    return format_count(totals.count_failures(), "test", "tests") + " failed";
  }
  if (totals.passed_count > 0) {
    return format_count(totals.passed_count, "test", "tests") + " passed";
  }
  const bool has_started =
      std::ranges::any_of(run.modules, [](const Module& module) { return module.result.has_value(); });
  // An old test runner may have run tests without reporting their results to td.
  return has_started || run.mode == Mode::merge ? "No test results"
         : run.mode == Mode::record             ? "Nothing to record"
                                                : "No tests to run";
}

std::string format_module_label(const Module& module) {
  return module.framework.empty() ? module.project : fmt::format("{} ({})", module.project, module.framework);
}

std::string_view get_short_name(const TestResult& test) {
  const std::string_view name = test.display_name.empty() ? test.method : test.display_name;
  const std::size_t length = test.class_name.size();
  const bool is_qualified =
      name.size() > length + 1 && name.starts_with(test.class_name) && name[length] == '.';
  return is_qualified ? name.substr(length + 1) : name;
}

std::string get_full_name(const TestResult& test) {
  std::string name = test.class_name;
  if (!name.empty()) {
    name += '.';
  }
  return name += get_short_name(test);
}

std::string_view get_outcome_name(TestOutcome outcome) {
  switch (outcome) {
  case TestOutcome::passed:
    return "passed";
  case TestOutcome::skipped:
    return "skipped";
  case TestOutcome::error:
    return "error";
  case TestOutcome::timeout:
    return "timeout";
  case TestOutcome::inconclusive:
    return "inconclusive";
  case TestOutcome::failed:
    break;
  }
  return "failed";
}

std::string_view get_message_prefix(TestOutcome outcome) {
  switch (outcome) {
  case TestOutcome::error:
    return "Error when executing the test: ";
  case TestOutcome::timeout:
    return "The test timed out: ";
  case TestOutcome::inconclusive:
    return "The test was inconclusive: ";
  default:
    return "";
  }
}

std::string format_message(const TestResult& test) {
  return std::string(get_message_prefix(test.outcome)) + test.message;
}

std::string format_failure(const TestResult& test) {
  const std::string message = format_message(test);
  return message + (message.empty() || test.stack_trace.empty() ? "" : "\n") + test.stack_trace;
}

} // namespace td::report
