#pragma once

#include "common/imports.hpp"
#include "protocol.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_result.hpp"
#include "td/platform/process.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace td::execution::mtp {

// Assigns a class and a method to each result of an application, and assembles the ModuleResult.
class ResultAssembler {
public:
  using Handler = std::function<void(const TestResult&)>;

  // `on_result`, if set, receives each result when its class has been resolved.
  ResultAssembler(const FrameworkAdapter& adapter, const fs::path& assembly, Handler on_result = {});

  // Resolves the class of `reported` at once if its uid or display name contains it.
  void add_result(PlatformResult reported);
  bool has_unresolved_results() const { return !m_unresolved_indexes.empty(); }
  // Resolves the other results by their uids in `discovered_tests`. An unknown uid leaves the class empty.
  void resolve_results(const std::vector<TestCase>& discovered_tests);

  // Moves the results to `result`, and attaches `files` as in PlatformReport.
  void move_results(const std::vector<std::pair<std::string, fs::path>>& files, ModuleResult& result);

private:
  std::optional<frameworks::TestIdentity> find_identity(const PlatformResult& reported) const;
  void set_identity(TestResult& result, const frameworks::TestIdentity& identity) const;

  frameworks::ResultNameSource m_name_source;
  std::unique_ptr<frameworks::TestNameResolver> m_resolver;
  Handler m_on_result;
  std::vector<PlatformResult> m_results;
  std::vector<std::size_t> m_unresolved_indexes;
};

// Sets TestResult::is_failure_ignored on each failed test of `result`.
void ignore_failures(ModuleResult& result);
// Returns true if `report` is complete, and `exit` is a success or is explained by the failures in `result`.
bool is_exit_consistent(const PlatformReport& report, const platform::ProcessExit& exit,
                        const ModuleResult& result);

} // namespace td::execution::mtp
