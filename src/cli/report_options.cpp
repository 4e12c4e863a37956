#include "report_options.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <array>
#include <charconv>

namespace td::cli {

using publish::ReportOptions;
using publish::Severity;

namespace {

constexpr const char* k_group = "Reports";
constexpr int k_max_attachment_mebibytes = 75; // The limit of Azure DevOps.

template <typename Value>
struct OptionDefinition {
  const char* option;
  const char* key; // The key in td.json.
  Value ReportOptions::* field;
  const char* description;
};

constexpr std::array<OptionDefinition<std::optional<fs::path>>, 5> k_file_options{{
    {"--report-trx", "trx", &ReportOptions::trx, "Write one TRX file for all projects"},
    {"--report-junit", "junit", &ReportOptions::junit, "Write JUnit XML"},
    {"--report-html", "html", &ReportOptions::html, "Write a self-contained HTML report"},
    {"--summary-file", "summary", &ReportOptions::summary, "Write a Markdown summary"},
    {"--report-coverage", "coverage", &ReportOptions::coverage,
     "Write the coverage of the whole suite: Cobertura, or LCOV for *.info and *.lcov"},
}};

constexpr std::array<OptionDefinition<bool>, 4> k_flag_options{{
    {"--report-azdo", "azdo", &ReportOptions::azdo,
     "Azure Pipelines: log each failure with its file and line"},
    {"--report-azdo-summary", "azdoSummary", &ReportOptions::azdo_summary,
     "Azure Pipelines: upload the summary"},
    {"--publish-azdo-test-results", "publishAzdoTestResults", &ReportOptions::azdo_publish,
     "Azure Pipelines: stream results to the Tests tab"},
    {"--report-github", "github", &ReportOptions::github,
     "GitHub Actions: annotations, summary and outputs (on unless =false)"},
}};

Severity parse_severity(const std::string& severity_name) {
  if (!equals_ignoring_case(severity_name, "error") && !equals_ignoring_case(severity_name, "warning")) {
    throw Error(fmt::format(R"(expected "error" or "warning", but found "{}")", severity_name));
  }
  return equals_ignoring_case(severity_name, "error") ? Severity::error : Severity::warning;
}

bool is_percentage(double value) {
  return value >= 0 && value <= 100;
}

// Accepts "80" and "80%".
double parse_percentage(const std::string& text) {
  double value = 0;
  const char* end = text.data() + text.size() - (text.ends_with('%') ? 1 : 0);
  if (const auto parsed = std::from_chars(text.data(), end, value);
      parsed.ec != std::errc() || parsed.ptr != end || !is_percentage(value)) {
    throw CLI::ValidationError("--min-diff-coverage",
                               fmt::format("expected a number from 0 to 100, but got {}", text));
  }
  return value;
}

std::uintmax_t to_byte_count(int count) {
  return static_cast<std::uintmax_t>(count) << 20U;
}

// Accepts backslashes in `text`, because a repository's td.json may be edited on Windows.
fs::path parse_path(const Json& text) {
  return replace_all(trim(text.get<std::string>()), "\\", "/");
}

void resolve_report_paths(ReportOptions& options, const fs::path& directory) {
  for (const auto& file : k_file_options) {
    if (std::optional<fs::path>& path = options.*file.field; path && !path->empty()) {
      path = directory / *path;
    }
  }
}

} // namespace

void ReportOverrides::add_options(CLI::App& command) {
  const auto add_override = [this](auto field, const auto& value) {
    m_overrides.emplace_back([field, value](ReportOptions& options) { options.*field = value; });
  };
  for (const auto& file : k_file_options) {
    command
        .add_option_function<std::string>(
            file.option, [=](const std::string& path) { add_override(file.field, fs::path(path)); },
            file.description)
        ->expected(0, 1)
        ->type_name("[FILE]")
        ->group(k_group);
  }
  command
      .add_option_function<std::string>(
          "--min-diff-coverage",
          [=](const std::string& text) {
            add_override(&ReportOptions::min_diff_coverage, parse_percentage(text));
          },
          "Exit with 4 if tests cover a smaller share of the changed lines")
      ->type_name("PERCENT")
      ->group(k_group);
  command
      .add_option_function<std::string>(
          "--report-folder",
          [=](const std::string& path) { add_override(&ReportOptions::results_directory, fs::path(path)); },
          "The directory for reports without a FILE (default: TestResults)")
      ->type_name("DIR")
      ->group(k_group);
  for (const auto& flag : k_flag_options) {
    command
        .add_flag_function(
            flag.option, [=](std::int64_t count) { add_override(flag.field, count > 0); }, flag.description)
        ->group(k_group);
  }
  command
      .add_option_function<std::string>(
          "--report-azdo-severity",
          [=](const std::string& severity_name) {
            add_override(&ReportOptions::azdo_severity, parse_severity(severity_name));
          },
          "How --report-azdo logs a failure (default: error)")
      ->check(CLI::IsMember({"error", "warning"}, CLI::ignore_case).description(""))
      ->type_name("error|warning")
      ->group(k_group);
  command
      .add_option_function<int>(
          "--attachment-limit",
          [=](int count) { add_override(&ReportOptions::max_attachment_size, to_byte_count(count)); },
          "The largest file to upload to Azure DevOps (default: 16)")
      ->check(CLI::Range(0, k_max_attachment_mebibytes).description(""))
      ->type_name("MIB")
      ->group(k_group);
}

void ReportOverrides::add_coverage_command_options(CLI::App& command) {
  add_options(command);
  for (const char* name :
       {"--report-trx", "--report-junit", "--publish-azdo-test-results", "--attachment-limit"}) {
    command.remove_option(command.get_option(name));
  }
}

void ReportOverrides::apply_overrides(ReportOptions& options, const fs::path& directory) const {
  for (const Override& apply_override : m_overrides) {
    apply_override(options);
  }
  resolve_report_paths(options, directory);
  options.results_directory = directory / options.results_directory;
}

void read_reports(const Json& reports, const fs::path& directory, ReportOptions& options) {
  std::map<std::string, std::function<void(const Json&)>> readers{
      {"folder", [&](const Json& path) { options.results_directory = directory / parse_path(path); }},
      {"azdoSeverity",
       [&](const Json& severity_name) { options.azdo_severity = parse_severity(severity_name); }},
      {"minDiffCoverage",
       [&](const Json& percentage) {
         if (!percentage.is_number() || !is_percentage(percentage.get<double>())) {
           throw Error("expected a number from 0 to 100");
         }
         options.min_diff_coverage = percentage.get<double>();
       }},
      {"coverageExclude",
       [&](const Json& patterns) {
         for (const Json& pattern : patterns.get<std::vector<Json>>()) {
           std::string text = parse_path(pattern).lexically_normal().generic_string();
           options.coverage_exclusions.push_back(text.erase(text.find_last_not_of('/') + 1));
         }
       }},
      {"attachmentLimit", [&](const Json& count) {
         if (!count.is_number_unsigned() || count > k_max_attachment_mebibytes) {
           throw Error(fmt::format("expected an integer from 0 to {} (MiB)", k_max_attachment_mebibytes));
         }
         options.max_attachment_size = to_byte_count(count);
       }}};
  for (const auto& file : k_file_options) {
    readers[file.key] = [&](const Json& value) {
      if (!value.is_boolean() && !value.is_string()) {
        throw Error(fmt::format("expected true, false or a file name, but found {}", value.type_name()));
      }
      options.*file.field = value.is_string()   ? parse_path(value)
                            : value.get<bool>() ? std::optional(fs::path())
                                                : std::nullopt;
    };
  }
  for (const auto& flag : k_flag_options) {
    readers[flag.key] = [&](const Json& value) { options.*flag.field = value.get<bool>(); };
  }
  read_keys(reports, readers);
  resolve_report_paths(options, directory);
}

void reject_input_as_output(const CLI::App& command) {
  const std::vector<CLI::Option*>& order = command.parse_order();
  for (std::size_t index = 1; index < order.size(); ++index) {
    const CLI::Option& previous_option = *order[index - 1];
    if (order[index]->get_positional() && previous_option.get_group() == k_group &&
        to_lower(previous_option.results().back())
            .ends_with(previous_option.check_lname("report-coverage") ? ".xml" : ".trx")) {
      throw UsageError(fmt::format("{} would overwrite {}; put the input files before the options",
                                   previous_option.get_name(), previous_option.results().back()));
    }
  }
}

} // namespace td::cli
