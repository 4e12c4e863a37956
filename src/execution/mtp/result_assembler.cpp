#include "result_assembler.hpp"

#include "common/exit_codes.hpp"
#include "common/test_host.hpp"
#include "td/base/text.hpp"

#include <map>
#include <unordered_map>
#include <utility>

namespace td::execution::mtp {

ResultAssembler::ResultAssembler(const FrameworkAdapter& adapter, const fs::path& assembly, Handler on_result)
    : m_name_source(adapter.get_descriptor().result_name_source),
      m_resolver(adapter.load_name_resolver(assembly)), m_on_result(std::move(on_result)) {}

std::optional<frameworks::TestIdentity> ResultAssembler::find_identity(const PlatformResult& reported) const {
  if (m_name_source == frameworks::ResultNameSource::none) {
    return std::nullopt;
  }
  if (m_name_source == frameworks::ResultNameSource::uid && reported.id.find('.') != std::string::npos) {
    return m_resolver->resolve_name(reported.id);
  }
  const frameworks::TestIdentity identity = m_resolver->resolve_name(reported.result.display_name);
  return identity.is_type ? std::optional(identity) : std::nullopt;
}

void ResultAssembler::set_identity(TestResult& result, const frameworks::TestIdentity& identity) const {
  result.class_name = identity.class_name;
  result.method = identity.method;
  if (m_on_result) {
    m_on_result(result);
  }
}

void ResultAssembler::add_result(PlatformResult reported) {
  if (const std::optional<frameworks::TestIdentity> identity = find_identity(reported)) {
    set_identity(reported.result, *identity);
  } else {
    m_unresolved_indexes.push_back(m_results.size());
  }
  m_results.push_back(std::move(reported));
}

void ResultAssembler::resolve_results(const std::vector<TestCase>& discovered_tests) {
  std::unordered_map<std::string_view, const TestCase*> tests_by_uid;
  for (const TestCase& test : discovered_tests) {
    tests_by_uid[test.id] = &test;
  }
  for (const std::size_t index : std::exchange(m_unresolved_indexes, {})) {
    TestResult& result = m_results[index].result;
    if (const auto found = tests_by_uid.find(m_results[index].id); found != tests_by_uid.end()) {
      set_identity(result, m_resolver->resolve_name(found->second->full_name));
    } else {
      set_identity(result, {.method = std::string(
                                trim(result.display_name.substr(0, result.display_name.find('('))))});
    }
  }
}

void ResultAssembler::move_results(const std::vector<std::pair<std::string, fs::path>>& files,
                                   ModuleResult& result) {
  std::multimap<std::string, fs::path> files_by_uid(files.begin(), files.end());
  for (auto& [id, test, session] : std::exchange(m_results, {})) {
    for (auto [file, end] = files_by_uid.equal_range(id); file != end; file = files_by_uid.erase(file)) {
      test.attachments.push_back(file->second);
    }
    result.tests.push_back(std::move(test));
  }
  for (const auto& file : files_by_uid) {
    result.attachments.push_back(file.second);
  }
}

void ignore_failures(ModuleResult& result) {
  for (TestResult& test : result.tests) {
    test.is_failure_ignored = is_failure(test.outcome);
  }
}

bool is_exit_consistent(const PlatformReport& report, const platform::ProcessExit& exit,
                        const ModuleResult& result) {
  return report.is_complete() &&
         (exit.is_success() || (has_failure(result) &&
                                (exit.code == k_exit_failed_tests || exit.code == k_exit_too_many_failures)));
}

} // namespace td::execution::mtp
