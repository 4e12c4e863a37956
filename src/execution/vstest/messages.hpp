#pragma once

// The messages of vstest.console's design mode, protocol version 7. td's logger writes the same ones.

#include "common/imports.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_result.hpp"

#include <memory>
#include <optional>
#include <string>

namespace td::execution::vstest {

TestCase read_test_case(const Json& test_case);

// Returns the text of `message` if it is a log message with the level Error.
std::optional<std::string> get_logged_error(const Json& message);
// Returns true if `message` is a log message that reports a failed discovery.
bool is_discovery_failure(const Json& message);

// Accumulates the messages of one test run.
class ResultCollector {
public:
  ResultCollector(const FrameworkAdapter& adapter, const fs::path& assembly)
      : m_resolver(adapter.load_name_resolver(assembly)) {}

  void read_message(const Json& message);

  bool is_complete() const { return m_is_complete; }
  // Returns the reason why the run failed, or "" if it passed or a failed test accounts for the failure.
  std::string get_host_failure() const;
  ModuleResult& get_result() { return m_result; }

private:
  void read_results(const Json& statistics);

  std::unique_ptr<frameworks::TestNameResolver> m_resolver;
  ModuleResult m_result;
  StringList m_errors;
  bool m_is_complete = false;
  bool m_is_aborted = false;
};

} // namespace td::execution::vstest
