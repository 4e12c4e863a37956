#include "messages.hpp"

#include "td/base/text.hpp"
#include "td/base/time.hpp"
#include "td/base/timestamps.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/frameworks/registry.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/test_config/json.hpp"

#include <algorithm>
#include <array>

namespace td::execution::vstest {

namespace {

Timestamp read_time(const std::string& text) {
  // If the adapter sets no time, the year is 1.
  return (text.starts_with("0001") ? std::nullopt : parse_timestamp(text))
      .value_or(std::chrono::system_clock::now());
}

TestOutcome read_outcome(const Json& value) {
  // The values are None, Passed, Failed, Skipped, NotFound. An inconclusive test is None, and does not fail
  // the run.
  constexpr std::array k_outcomes{TestOutcome::skipped, TestOutcome::passed, TestOutcome::failed,
                                  TestOutcome::skipped, TestOutcome::error};
  return value.is_number_unsigned() && value.get<std::size_t>() < k_outcomes.size()
             ? k_outcomes[value.get<std::size_t>()]
             : TestOutcome::error;
}

// Returns the attachments of `owner`. Only td's logger reports them: a recording does not keep its files.
std::vector<fs::path> read_files(const Json& owner) {
  std::vector<fs::path> paths;
  for (const Json& path : get_member(owner, "Files")) {
    paths.emplace_back(path.get<std::string>());
  }
  return paths;
}

// Returns the CLR name of the method of `test_case` if a framework reports it as a property, else "".
std::string read_method_name(const Json& test_case) {
  for (const FrameworkAdapter* adapter : frameworks::get_adapters()) {
    const std::string& id = adapter->get_descriptor().method_name_property;
    if (std::string name = id.empty() ? "" : frameworks::get_string_property(test_case, id); !name.empty()) {
      return name;
    }
  }
  return "";
}

// Returns true if the logged `error` only repeats a failed result.
bool is_test_failure_log(const std::string& error) {
  return std::ranges::any_of(frameworks::get_adapters(), [&](const FrameworkAdapter* adapter) {
    const std::string& suffix = adapter->get_descriptor().test_failure_suffix;
    return !suffix.empty() && trim(error).ends_with(suffix);
  });
}

TestResult read_result(const Json& json, const frameworks::TestNameResolver& resolver) {
  const Json& test_case = get_member(json, "TestCase");
  const frameworks::TestIdentity identity =
      resolver.resolve_name(get_string(test_case, "FullyQualifiedName"));
  const std::string method = read_method_name(test_case);
  const std::string display_name = get_string(json, "DisplayName");
  TestResult result{.class_name = identity.class_name,
                    .method = method.empty() ? identity.method : method,
                    .display_name =
                        display_name.empty() ? get_string(test_case, "DisplayName") : display_name,
                    .outcome = read_outcome(get_member(json, "Outcome")),
                    .started = read_time(get_string(json, "StartTime")),
                    .duration = parse_time_span(get_string(json, "Duration")).value_or(Seconds()),
                    .message = get_string(json, "ErrorMessage"),
                    .stack_trace = get_string(json, "ErrorStackTrace"),
                    .attachments = read_files(json)};
  // Some adapters report the end time as the start time too.
  const Timestamp end_time = read_time(get_string(json, "EndTime"));
  if (result.duration > end_time - result.started && result.duration < std::chrono::years(1)) {
    result.started = end_time - std::chrono::duration_cast<Timestamp::duration>(result.duration);
  }
  for (const Json& message : get_member(json, "Messages")) {
    (get_string(message, "Category") == "StdErrMsgs" ? result.standard_error : result.standard_output) +=
        get_string(message, "Text");
  }
  return result;
}

} // namespace

TestCase read_test_case(const Json& test_case) {
  TestCase test{.id = test_config::to_json_text(test_case),
                .full_name = get_string(test_case, "FullyQualifiedName"),
                .display_name = get_string(test_case, "DisplayName"),
                .method = read_method_name(test_case)};
  for (const Json& trait : frameworks::get_test_property(test_case, "TestObject.Traits")) {
    test.traits.emplace(get_string(trait, "Key"), get_string(trait, "Value"));
  }
  for (const FrameworkAdapter* adapter : frameworks::get_adapters()) {
    const frameworks::FrameworkDescriptor& descriptor = adapter->get_descriptor();
    if (descriptor.category_property.empty()) {
      continue;
    }
    for (const Json& category : frameworks::get_test_property(test_case, descriptor.category_property)) {
      test.traits.emplace(descriptor.category_trait, category.is_string() ? category.get<std::string>() : "");
    }
  }
  return test;
}

std::optional<std::string> get_logged_error(const Json& message) {
  constexpr int k_error_level = 2;
  const Json& payload = get_member(message, "Payload");
  return get_string(message, "MessageType") == "TestSession.Message" &&
                 get_member(payload, "MessageLevel") == k_error_level
             ? std::optional(get_string(payload, "Message"))
             : std::nullopt;
}

bool is_discovery_failure(const Json& message) {
  const std::string text = get_string(get_member(message, "Payload"), "Message");
  const auto is_in_text = [&](const std::string& warning) { return text.find(warning) != std::string::npos; };
  return get_logged_error(message) ||
         std::ranges::any_of(frameworks::get_adapters(), [&](const FrameworkAdapter* adapter) {
           return std::ranges::any_of(adapter->get_descriptor().discovery_failure_warnings, is_in_text);
         });
}

void ResultCollector::read_message(const Json& message) {
  const std::string type = get_string(message, "MessageType");
  const Json& payload = get_member(message, "Payload");
  if (const std::optional<std::string> error = get_logged_error(message)) {
    m_errors.push_back(*error);
  } else if (type == "TestExecution.StatsChange") {
    read_results(payload);
  } else if (type == "TestExecution.Completed") {
    read_results(get_member(payload, "LastRunTests"));
    const Json& completion = get_member(payload, "TestRunCompleteArgs");
    m_is_complete = true;
    m_is_aborted =
        get_member(completion, "IsAborted") == true || get_member(completion, "IsCanceled") == true;
    if (const std::string cause = get_string(get_member(completion, "Error"), "Message"); !cause.empty()) {
      m_errors.push_back(cause);
    }
    m_result.attachments = read_files(payload);
  }
}

void ResultCollector::read_results(const Json& statistics) {
  for (const Json& result : get_member(statistics, "NewTestResults")) {
    m_result.tests.push_back(read_result(result, *m_resolver));
  }
}

std::string ResultCollector::get_host_failure() const {
  StringList errors = m_errors;
  std::erase_if(errors, is_test_failure_log);
  const bool has_failed_test = std::ranges::any_of(m_result.tests, is_failure, &TestResult::outcome);
  if (m_is_aborted) {
    return errors.empty() ? "the test run was aborted" : join(errors, "\n");
  }
  return has_failed_test ? "" : join(m_errors, "\n");
}

} // namespace td::execution::vstest
