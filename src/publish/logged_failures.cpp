// The formats are those of Microsoft's AzureDevOpsReport and GitHubActionsReport extensions:
//   ##vso[task.logissue type=error;...]DISPLAY_NAME [FRAMEWORK]%0AMESSAGE
//   ::error file=...,title=Test failed: CLASS.METHOD::MESSAGE

#include "logged_failures.hpp"

#include "td/base/text.hpp"

namespace td::publish {

namespace {

using Escapes = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string unescape_text(std::string_view text, Escapes escapes) {
  std::string result(text);
  for (const auto& [escape, character] : escapes) {
    result = replace_all(result, escape, character);
  }
  return result;
}

// Returns the part of `text` after the first `marker`, or an empty string if `text` does not contain it.
std::string_view get_text_after(std::string_view text, std::string_view marker) {
  const std::size_t offset = text.find(marker);
  return offset == std::string_view::npos ? std::string_view() : text.substr(offset + marker.size());
}

std::string parse_azure_message(std::string_view line) {
  return unescape_text(get_text_after(get_text_after(line, "##vso[task.logissue "), "]"),
                       {{"%3B", ";"}, {"%0D", "\r"}, {"%0A", "\n"}});
}

std::string parse_github_test_name(std::string_view line) {
  if (!line.starts_with("::error ")) {
    return "";
  }
  std::string_view title = get_text_after(line.substr(0, line.find("::", 2)), "title=");
  title = title.substr(0, title.find(','));
  // The text before the first colon is localized.
  return unescape_text(get_text_after(title, "%3A "),
                       {{"%3A", ":"}, {"%2C", ","}, {"%0D", "\r"}, {"%0A", "\n"}, {"%25", "%"}});
}

} // namespace

void LoggedFailures::scan_output(std::string_view lines) {
  m_has_scanned = true;
  for (const std::string& line : split(lines, '\n')) {
    if (std::string message = parse_azure_message(line); !message.empty()) {
      m_azure_messages.insert(std::move(message));
    }
    if (std::string test_name = parse_github_test_name(line); !test_name.empty()) {
      m_github_test_names.insert(std::move(test_name));
    }
  }
}

bool LoggedFailures::take_azure_issue(const report::Row& row) {
  if (row.is_host_failure || !row.module->annotates_itself) {
    return false;
  }
  if (!m_has_scanned) {
    return true; // Without dotnet's output, the extension's option is the only evidence.
  }
  // The extension omits the framework if the display name ends with it, and may add the assembly's name.
  for (const char* separator : {" [", "\n", " ("}) {
    const std::string prefix = row.test->display_name + separator;
    if (const auto message = m_azure_messages.lower_bound(prefix);
        message != m_azure_messages.end() && message->starts_with(prefix)) {
      m_azure_messages.erase(message);
      return true;
    }
  }
  return false;
}

bool LoggedFailures::take_github_annotation(const report::Row& row) {
  for (const std::string& test_name :
       {report::get_full_name(*row.test), row.test->class_name + "." + row.test->method}) {
    if (const auto found = m_github_test_names.find(test_name); found != m_github_test_names.end()) {
      m_github_test_names.erase(found);
      return true;
    }
  }
  return false;
}

} // namespace td::publish
