#include "td/report/junit.hpp"

#include "td/base/hash.hpp"
#include "td/base/text.hpp"
#include "td/base/timestamps.hpp"
#include "td/report/priority.hpp"
#include "td/report/results.hpp"
#include "td/report/selection.hpp"
#include "xml_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

namespace td::report {

namespace {

constexpr std::string_view k_attachment_prefix = "[[ATTACHMENT|";

// Makes test names unique, because GitLab keeps only the first test with a given name.
class UniqueNames {
public:
  std::string allocate_name(const std::string& class_name, const std::string& base_name) {
    std::string name = base_name;
    for (std::size_t& use_count = m_use_counts[compute_key(class_name, base_name)]; use_count++ > 0;) {
      name = fmt::format("{} ({})", base_name, use_count);
      if (m_use_counts.try_emplace(compute_key(class_name, name), 1).second) {
        break;
      }
    }
    return name;
  }

private:
  static Hash compute_key(const std::string& class_name, const std::string& name) {
    return Hasher().add(class_name).add(name).finish();
  }

  std::unordered_map<Hash, std::size_t> m_use_counts;
};

std::string format_seconds(Seconds duration) {
  return fmt::format("{:.3f}", duration.count());
}

void write_counts(XmlWriter& xml, const Totals& totals) {
  xml.write_attribute("tests", totals.count_tests())
      .write_attribute("failures", totals.failed_count + totals.inconclusive_count)
      .write_attribute("errors", totals.error_count + totals.timeout_count)
      .write_attribute("time", format_seconds(totals.duration));
}

// Escapes k_attachment_prefix in `output`, because GitLab and Jenkins interpret it as a link to a file.
std::string escape_attachment_links(std::string_view output) {
  return replace_all(output, k_attachment_prefix, "[ [ATTACHMENT|");
}

// Writes the attachments of `test`, and its output only if it failed, because GitLab rejects a report of 30
// MB.
void write_output(XmlWriter& xml, const TestResult& test, const fs::path& root) {
  const bool is_failed = is_failure(test.outcome);
  std::string output = is_failed ? escape_attachment_links(test.standard_output) : "";
  for (const fs::path& file : test.attachments) {
    output +=
        fmt::format("\n{}{}]]\n", k_attachment_prefix, get_relative_path(root, file).value_or(file.string()));
  }
  xml.write_optional_element("system-out", output);
  xml.write_optional_element("system-err", is_failed ? escape_attachment_links(test.standard_error) : "");
}

// Writes the failure message twice: Jenkins reads the attribute and GitLab reads the element's text.
void write_test_case(XmlWriter& xml, const TestResult& test, const std::string& name, const fs::path& root) {
  xml.open_element("testcase")
      .write_attribute("classname", test.class_name)
      .write_attribute("name", name)
      .write_attribute("time", format_seconds(test.duration));
  if (test.outcome == TestOutcome::skipped) {
    xml.open_element("skipped").close_with_text(test.message);
  } else if (is_failure(test.outcome)) {
    xml.open_element(test.outcome == TestOutcome::error || test.outcome == TestOutcome::timeout ? "error"
                                                                                                : "failure")
        .write_attribute("type", get_outcome_name(test.outcome))
        .write_attribute("message", format_message(test))
        .close_with_text(format_failure(test));
  }
  write_output(xml, test, root);
  xml.close_element();
}

void write_test_suite(XmlWriter& xml, const Run& run, std::span<const Row> rows, UniqueNames& names) {
  const Module& module = *rows.front().module;
  const Totals totals = compute_totals(rows);
  const Timestamp start = module.result->started == Timestamp() ? run.started : module.result->started;
  write_counts(xml.open_element("testsuite").write_attribute("name", format_module_label(module)), totals);
  xml.write_attribute("skipped", totals.skipped_count)
      .write_attribute("timestamp", format_timestamp(start).substr(0, 19));
  // This depends on the plan and not on the results, so that a test has the same name in every run.
  const bool is_multi_targeted = std::ranges::any_of(run.modules, [&](const Module& other) {
    return other.project == module.project && other.framework != module.framework;
  });
  const std::string suffix = is_multi_targeted ? fmt::format(" [{}]", module.framework) : "";
  for (const Row& row : rows) {
    write_test_case(
        xml, *row.test,
        names.allocate_name(row.test->class_name, std::string(get_short_name(*row.test)) + suffix), run.root);
  }
  xml.close_element();
}

} // namespace

std::string render_junit(const Run& run) {
  const Results results(run);
  if (results.get_rows().empty()) {
    // Jenkins fails the build on a report with no test case.
    const TestResult placeholder{.class_name = "td",
                                 .method = format_title(run, {}),
                                 .outcome = TestOutcome::skipped,
                                 .message = describe_savings(run)};
    return render_junit({.modules = {{.project = "td", .result = ModuleResult{.tests = {placeholder}}}},
                         .started = run.started});
  }
  XmlWriter xml;
  UniqueNames names;
  write_counts(xml.open_element("testsuites").write_attribute("name", "td"),
               compute_totals(results.get_rows()));
  for (std::size_t index = 0; index < run.modules.size(); ++index) {
    if (const std::span<const Row> rows = results.get_module_rows(index); !rows.empty()) {
      write_test_suite(xml, run, rows, names);
    }
  }
  // A test case for this message would change the counts.
  if (summarize_selection(run).has_deferred_tests()) {
    write_counts(xml.open_element("testsuite").write_attribute("name", "td: deferred classes"), {});
    xml.write_optional_element("system-out", describe_deferrals(run)).close_element();
  }
  return xml.finish_document();
}

} // namespace td::report
