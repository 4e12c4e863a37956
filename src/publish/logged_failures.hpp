#pragma once

#include "td/report/results.hpp"

#include <set>

namespace td::publish {

// The failures that the user's extensions and loggers have logged with a CI command, which td must not
// log again. An extension's option does not prove that it logged a failure: its annotations can be turned
// off, and SDKs that lack version 1.2 of the test platform's pipe protocol discard its commands.
class LoggedFailures {
public:
  // Records the commands in `lines`, which are complete lines of dotnet's output.
  void scan_output(std::string_view lines);

  // Each returns true if a recorded command names the test of `row`. A command matches at most one row.
  bool take_azure_issue(const report::Row& row);
  bool take_github_annotation(const report::Row& row);

private:
  bool m_has_scanned = false;
  std::multiset<std::string> m_azure_messages;
  std::multiset<std::string> m_github_test_names;
};

} // namespace td::publish
