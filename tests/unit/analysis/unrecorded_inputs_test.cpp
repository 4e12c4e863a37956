#include "edited_assembly.hpp"
#include "support/real_assembly.hpp"

using namespace td;
using testing::EditedAssembly;
using testing::make_log_record;
using trace_log::Event;
using trace_log::Origin;

TEST_CASE_METHOD(EditedAssembly,
                 "the code and attributes of a class with a skip are searched for unrecorded inputs") {
  const auto [class_name, expected] = GENERATE(table<std::string, std::string>(
      {{"SkipsBySystem", ""},
       {"SkipsByIgnore", ""},
       {"SkipsByClock", "it reads the clock"},
       {"SkipsByProcessors", "it uses Environment.ProcessorCount"},
       {"SkipsByState", "it reads SkipsByState.IsReady, which another class may assign"},
       {"SkipsByNativeCode", "it calls native code"},
       {"SkipsByDate", "it has an attribute that compares the date"}}));
  scope = {.classes = {class_name}, .has_skipped_test = true};
  append_methods(class_name);
  CHECK(analyze_records().unrecorded_input == expected);
}

TEST_CASE_METHOD(EditedAssembly,
                 "an attribute of the runner is an unrecorded input unless it is known to be deterministic") {
  std::vector<FrameworkTraits> traits(checkout.framework_traits.begin(), checkout.framework_traits.end());
  traits.push_back({.assertion_module_prefixes = {"SkipsBase."}});
  checkout.framework_traits = traits;
  const std::string class_name = GENERATE("SkipsByIgnore", "SkipsByCondition", "DerivedConditionAttribute");
  scope = {.classes = {class_name}, .has_skipped_test = true};
  append_methods(class_name);
  CHECK(analyze_records().unrecorded_input ==
        (class_name == "SkipsByIgnore" ? "" : "the inputs of its CIConditionAttribute are not traced"));
}

TEST_CASE_METHOD(EditedAssembly,
                 "an attribute of a package counts by the members that the package references") {
  const auto [package, has_input] = GENERATE(table<std::string, bool>(
      {{"System.Collections.NonGeneric.dll", false}, {"System.Net.Http.dll", true}}));
  write_file(path.parent_path() / "SkipsBase.dll", read_file(testing::find_runtime_assembly(package)));
  scope = {.classes = {"SkipsByCondition"}, .has_skipped_test = true};
  CHECK(analyze_records().unrecorded_input.empty() != has_input);
}

TEST_CASE_METHOD(EditedAssembly, "the events of a class with a skip are searched for unrecorded inputs") {
  checkout.tool_directories = {"/usr/share/dotnet"};
  checkout.variables = {{"API_TOKEN", "opensesame"},
                        {"MODE", "fast"},
                        {"PATH", "/usr/bin:" + directory.get_path().string() + "-programs"}};
  const trace_log::Record missing_path{.event = Event::system_path_accessed, .caller = 1};
  const trace_log::Record existing_path{.event = Event::system_path_accessed, .detail = 1, .caller = 1};
  const auto make_dotnet_launch = [](Origin origin) {
    return make_log_record({.event = Event::module_loaded, .module = 2},
                           "/absent/System.Diagnostics.Process.dll") +
           make_log_record({.event = Event::system_path_accessed, .origin = origin, .detail = 1, .caller = 2},
                           "/usr/share/dotnet/dotnet") +
           make_log_record({.event = Event::program_requested}, "dotnet") +
           make_log_record({.event = Event::process_started}, "dotnet");
  };
  // clang-format off
  const std::vector<std::pair<std::string, std::string>> cases{
      {make_log_record({.event = Event::variable_read}, "MODE"), ""},
      {make_log_record({.event = Event::variable_read}, "ABSENT_TOKEN"), ""},
      {make_log_record({.event = Event::variable_read}, "API_TOKEN"), "it reads the value of a secret"},
      {make_log_record({.event = Event::connected}, "5432"), "it connects to another process"},
      {make_log_record({.event = Event::program_requested}, "tool") + make_log_record({.event = Event::process_started}, "tool"), "it starts a program"},
      {make_dotnet_launch(Origin::user), "it starts a program"},
      {make_dotnet_launch(Origin::runner) + make_log_record({.event = Event::variable_read, .caller = 2}, "TZ"), ""},
      {make_log_record({.event = Event::file_probed}, path.parent_path() / "libSystem.Native.so"), ""},
      {make_log_record({.event = Event::module_loaded, .module = 2}, "/absent/System.Net.NameResolution.dll"), "it resolves a host name"},
      {make_log_record({.event = Event::file_probed}, path.parent_path() / "libcuda.so"), "it searches for a native library"},
      {make_log_record({.event = Event::file_probed}, path.parent_path() / "data.json"), ""},
      {make_log_record(missing_path, "/var/run/docker.sock"), "it accesses a system path in /var"},
      {make_log_record({.event = Event::system_path_accessed, .origin = Origin::runner, .caller = 2}, "/proc/1"), ""},
      {make_log_record(existing_path, "/usr/share/dotnet/dotnet"), ""},
      {make_log_record(existing_path, "/usr/share/zoneinfo/UTC"), ""},
      {make_log_record(missing_path, "/usr/share/zoneinfo/UTC"), "it accesses a system path in /usr"},
      {make_log_record(missing_path, "/usr/bin/absent-tool"), "it accesses a system path in /usr"},
      {make_log_record(missing_path, "/usr/bin/absent-tool") +
       make_log_record({.event = Event::file_probed}, directory.get_path().string() + "-programs/absent-tool"), ""}};
  // clang-format on
  scope.has_skipped_test = true;
  const std::string module_record = records;
  for (const auto& [events, expected] : cases) {
    CAPTURE(events);
    records = module_record + events;
    CHECK(analyze_records().unrecorded_input == expected);
  }
}
