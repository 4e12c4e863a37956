#include "report_files.hpp"

#include "random_number.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/base/timestamps.hpp"
#include "td/platform/host_info.hpp"
#include "td/report/coverage_formats.hpp"
#include "td/report/html.hpp"
#include "td/report/junit.hpp"
#include "td/report/markdown.hpp"
#include "td/report/plain_text.hpp"
#include "td/report/results.hpp"
#include "td/report/trx.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace td::publish {

namespace {

// Returns the current UTC time, such as "20260821-090637-436959". The microseconds prevent name collisions
// between processes that share a directory.
std::string format_file_timestamp() {
  std::string digits = format_timestamp(std::chrono::system_clock::now());
  std::erase_if(digits, [](unsigned char byte) { return std::isdigit(byte) == 0; });
  return fmt::format("{}-{}-{}", digits.substr(0, 8), digits.substr(8, 6), digits.substr(14, 6));
}

void copy_attachment(const fs::path& source, const fs::path& destination) {
  const MappedFile file(source);
  // `td report` can overwrite its input, in which case the two paths are the same file.
  if (!fs::exists(destination) || !fs::equivalent(source, destination)) {
    write_file(destination, file.get_bytes());
  }
}

void write_trx(const report::Run& run, const fs::path& path, DiagnosticQueue& diagnostics) {
  const report::Trx trx = render_trx(run, {.machine = platform::get_machine_name(),
                                           .user = platform::get_user_name(),
                                           .directory = path.stem().string() + ".files",
                                           .seed = generate_random_number()});
  write_file(path, trx.text);
  for (const report::TrxAttachment& attachment : trx.attachments) {
    diagnostics.try_step("copy an attachment of the TRX report", [&] {
      copy_attachment(attachment.source, path.parent_path() / attachment.destination);
    });
  }
}

std::vector<report::Coverage> read_coverage_files(const report::Run& run, DiagnosticQueue& diagnostics) {
  std::vector<report::Coverage> coverage;
  for (const report::RunAttachment& file : list_attachments(run)) {
    if (!report::is_coverage_file(file.path)) {
      continue;
    }
    std::string source =
        fmt::format("{}: {}", format_module_label(*file.module), file.path.filename().string());
    if (equals_ignoring_case(file.path.extension().string(), ".coverage")) {
      coverage.push_back({.source = source + " (binary format, not parsed)"});
    } else {
      diagnostics.try_step(fmt::format("read the coverage in {}", file.path.string()), [&] {
        coverage.push_back(report::read_coverage(read_file(file.path), std::move(source)));
      });
    }
  }
  return coverage;
}

} // namespace

void create_results_directory(const fs::path& directory) {
  std::error_code error;
  if (fs::create_directories(directory, error)) {
    write_file(directory / ".gitignore", "*\n");
  } else if (error) {
    throw Error(fmt::format("cannot create {}: {}", directory.string(), error.message()));
  }
}

void write_report_files(const report::Run& run, const ReportOptions& options, DiagnosticQueue& diagnostics) {
  const std::string timestamp = format_file_timestamp();
  const auto write_report = [&](const std::optional<fs::path>& requested_path, std::string_view kind,
                                std::string_view extension,
                                const std::function<void(const fs::path&)>& write_content) {
    if (!requested_path) {
      return;
    }
    diagnostics.try_step(fmt::format("write the {}", kind), [&] {
      const fs::path path =
          requested_path->empty()
              ? options.results_directory / fmt::format("td-results-{}{}", timestamp, extension)
              : fs::path(replace_all(requested_path->string(), "{timestamp}", timestamp));
      if (get_relative_path(fs::absolute(options.results_directory), fs::absolute(path))) {
        create_results_directory(options.results_directory);
      }
      write_content(path);
      diagnostics.print_lines(report::escape_commands(fmt::format("{}: {}\n", kind, path.string())));
    });
  };
  write_report(options.trx, "TRX report", ".trx",
               [&](const fs::path& path) { write_trx(run, path, diagnostics); });
  write_report(options.junit, "JUnit report", ".junit.xml",
               [&](const fs::path& path) { write_file(path, render_junit(run)); });
  write_report(options.html, "HTML report", ".html",
               [&](const fs::path& path) { write_file(path, render_html(run)); });
  // An interrupted run has no coverage, and the file of an earlier run must not pass for it.
  if (options.coverage && !run.coverage) {
    std::error_code ignored;
    fs::remove(*options.coverage, ignored);
  }
  write_report(run.coverage ? options.coverage : std::nullopt, "Coverage report", ".cobertura.xml",
               [&](const fs::path& path) {
                 write_file(path, report::is_lcov_path(path)
                                      ? report::render_lcov(run.coverage->suite)
                                      : report::render_cobertura(run.coverage->suite, run.root,
                                                                 std::chrono::system_clock::now()));
               });
  write_report(options.summary, "Markdown summary", ".md",
               [&](const fs::path& path) { write_file(path, render_job_summary(run, diagnostics)); });
}

std::string render_job_summary(const report::Run& run, DiagnosticQueue& diagnostics) {
  return render_markdown(run, read_coverage_files(run, diagnostics));
}

} // namespace td::publish
