#include "common/frames.hpp"
#include "common/test_case_index.hpp"
#include "mstest/mstest_adapter.hpp"
#include "mtp/protocol.hpp"
#include "mtp/retries.hpp"
#include "nunit/filter_match.hpp"
#include "nunit/fixture_name_resolver.hpp"
#include "nunit/nunit_adapter.hpp"
#include "nunit/renamed_fixtures.hpp"
#include "support/platform_messages.hpp"
#include "targets.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/adapter.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/frameworks/test_names.hpp"
#include "td/model/test_class.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/filter.hpp"
#include "td/test_config/json.hpp"
#include "tunit/tree_filter.hpp"
#include "tunit/tunit_adapter.hpp"
#include "vstest/messages.hpp"
#include "xunit/xunit_adapter.hpp"

#include <algorithm>
#include <optional>

namespace td::fuzz {

using namespace execution;
using namespace frameworks;
using namespace test_config;

namespace {

const TestNameResolver k_resolver({{"N.C", "N.C+Inner", "N.Generic`1"}, {"M"}});
const nunit::FixtureNameResolver
    k_nunit_resolver({{"N.C", "N.Generic`1", "N.Renamed"}, {"M"}},
                     nunit::RenamedFixtures{{{"N.Renamed", "N.", {"M"}, {"a name"}, true}}, {"", "N."}});

void read_filter(std::string_view text) {
  const StringList arguments = split_command_line(text);
  check_invariant(mask_secrets(arguments).size() == arguments.size(), "masking keeps each argument's index");
  check_invariant(split_command_line(join_command_line(arguments)) == arguments,
                  "joined arguments split into the same arguments");
  if (!trim(text).empty()) {
    check_invariant(parse_filter("A=" + escape_filter_value(text), "").get_properties() == StringList{"a"},
                    "an escaped value stays one value");
  }
  const TestCase test{.full_name = "N.C.M(1)", .display_name = "M(1)", .traits = {{"Category", "Slow"}}};
  const TestIdentity identity = k_resolver.resolve_name(test.full_name);
  const Filter filter = parse_filter(text, "");
  nunit::evaluate_filter(filter, test, identity, "Tests.dll");
  check_invariant(matches_filter(parse_filter(combine_filters(std::string(trim(text)), "N.C"), ""), test,
                                 identity) == matches_filter(filter, test, identity),
                  "a combined filter matches what the user's filter matches");
}

void group_cases(const std::vector<TestCase>& cases) {
  const auto make_filters = [&](const FrameworkAdapter& adapter, const TestNameResolver& resolver) {
    const std::vector<TestClass> classes = adapter.group_by_class(cases, resolver, {});
    adapter.make_class_filter({classes, classes});
    tunit::make_tree_filter({classes, classes});
  };
  make_filters(nunit::get_nunit_adapter(), k_nunit_resolver);
  make_filters(tunit::get_tunit_adapter(),
               *tunit::create_uid_resolver({{"N.C", "N.C+Inner", "N.Generic`1"}, {"M"}}));
  // The other frameworks reject a class name with arguments.
  const auto has_arguments = [](const TestCase& test) {
    return test.full_name.find('(') < test.full_name.rfind('.');
  };
  if (std::ranges::none_of(cases, has_arguments)) {
    make_filters(xunit::get_v2_adapter(), k_resolver);
    make_filters(mstest::get_mstest_adapter(), k_resolver);
  }
}

void read_message(std::string_view bytes) {
  if (bytes.starts_with('{')) {
    const Json message = parse_message(bytes);
    vstest::ResultCollector collector(xunit::get_v2_adapter(), "");
    collector.read_message(message);
    collector.get_host_failure();
    group_cases({vstest::read_test_case(get_member(message, "Payload"))});
    return;
  }
  mtp::PlatformReport report;
  std::string buffer(bytes);
  while (const std::optional<std::string> frame = take_frame(buffer)) {
    decode_strings(*frame);
    mtp::read_request(*frame, report);
  }
  check_invariant(mtp::remove_superseded_results(report.results).size() <= report.results.size(),
                  "retries add no result");
  group_cases(report.discovered);
}

std::string make_platform_session() {
  using namespace testing;
  const std::string trait = encode_single_item_list(encode_fields({{1, "Category"}, {2, "Slow"}}));
  const std::string test = encode_fields({{1, "N.C.M"}, {2, "M"}, {5, "N"}, {6, "C"}, {7, "M"}, {8, trait}});
  return make_frame(encode_request(9, "")) + make_frame(encode_request(8, encode_fields({{1, "\1"}}))) +
         make_frame(encode_request(5, encode_fields({{3, encode_single_item_list(test)}}))) +
         make_frame(k_failed_test) +
         make_frame(encode_request(
             7, encode_fields({{3, encode_single_item_list(encode_fields({{1, "/log"}, {4, "uid"}}))}})));
}

constexpr const char* k_test_case =
    R"json({"Payload": {"FullyQualifiedName": "N.Generic<Int32>(\"a.b\").M(1)",
  "DisplayName": "M(1)", "Properties": [{"Key": {"Id": "NUnit.MethodName"}, "Value": "M"},
  {"Key": {"Id": "NUnit.TestCategory"}, "Value": ["Slow"]},
  {"Key": {"Id": "TestObject.Traits"}, "Value": [{"Key": "Priority", "Value": "1"}]}]}})json";
constexpr const char* k_last_results = R"json({"MessageType": "TestExecution.Completed", "Payload": {
  "TestRunCompleteArgs": {"IsAborted": true, "Error": {"Message": "gone"}}, "Files": ["/log"],
  "LastRunTests": {"NewTestResults": [{"TestCase": {"FullyQualifiedName": "N.C+Inner.M", "DisplayName": "\ud800"},
  "Outcome": 2, "StartTime": "1970-01-02T01:00:00.5-01:00", "Duration": "1.00:01:00.25",
  "EndTime": "1970-01-03T01:00:00Z", "Messages": [{"Category": "StdErrMsgs", "Text": "bad"}]}]}}})json";
constexpr const char* k_logged_error =
    R"({"MessageType": "TestSession.Message", "Payload": {"MessageLevel": 2, "Message": "N.C.M [FAIL]"}})";

} // namespace

std::vector<Target> make_runner_targets() {
  return {{"filter",
           read_filter,
           {R"((Category!=Slow|Name~M\(1\))&FullyQualifiedName!~N.C.)", R"("N.C" | TestCategory = a\\b)"}},
          {"messages", read_message, {make_platform_session(), k_test_case, k_last_results, k_logged_error}}};
}

} // namespace td::fuzz
