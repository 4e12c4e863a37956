#include "support/log_records.hpp"
#include "support/real_assembly.hpp"
#include "td/analysis/log_analysis.hpp"
#include "td/frameworks/traits.hpp"
#include "td/trace_log/library_hook_table.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::analysis;
using namespace td::fingerprint;
using trace_log::Event;
using trace_log::Receiver;

namespace {

// The log of a web application that has loaded the hooked libraries of the shared framework.
struct WebLog {
  TemporaryDirectory directory;
  fs::path tests = directory.get_path() / "bin/Tests.dll";
  bool is_tracked = true;
  AssemblyCache cache{{.root = directory.get_path(),
                       .assemblies = {{"Tests.dll", 1}},
                       .is_content_tracked = [this](const fs::path&) { return is_tracked; },
                       .framework_traits = frameworks::get_framework_traits()}};
  std::map<std::string_view, std::uint32_t> modules;
  std::string records;

  WebLog() {
    write_file(tests, read_file(testing::find_runtime_assembly("System.Collections.NonGeneric.dll")));
    records += testing::make_log_record({.event = Event::module_loaded, .module = 1}, tests.string());
    for (const trace_log::LibraryHook& hook : trace_log::k_library_hooks) {
      load_library(hook.file_name, 11);
    }
    load_library(trace_log::k_static_assets_module, 11);
  }

  // A `version` of 0 means that the hooks could not be installed.
  void load_library(std::string_view file_name, std::uint32_t version) {
    const auto module = modules[file_name] = static_cast<std::uint32_t>(records.size());
    records += testing::make_log_record({.event = Event::module_loaded, .module = module},
                                        "/missing/shared/Microsoft.AspNetCore.App/" + std::string(file_name));
    if (version != 0) {
      records +=
          testing::make_log_record({.event = Event::library_hooked, .module = module, .number = version});
    }
  }

  void log_hook(Event event, const std::string& text = "", Receiver receiver = Receiver::other) {
    records +=
        testing::make_log_record({.event = event, .detail = static_cast<std::uint16_t>(receiver)}, text);
  }

  void log_access(Event event, const std::string& name, std::string_view caller) {
    records += testing::make_log_record({.event = event, .detail = 1, .caller = modules[caller]},
                                        (directory.get_path() / name).string());
  }

  void load_file(const std::string& name, const std::string& content, std::string_view reader) {
    write_file(directory.get_path() / name, content);
    log_access(Event::file_read, name, reader);
  }

  void load_configuration(const std::string& content) {
    log_hook(Event::configuration_file_loaded, "app.json", Receiver::json_provider);
    log_access(Event::file_probed, "app.json", trace_log::k_physical_files_module);
    load_file("app.json", content, trace_log::k_file_configuration_module);
    log_hook(Event::configuration_key_read, "Color", Receiver::json_provider);
  }

  // Returns the kind and the name of each dependency on the file `name`.
  std::set<std::pair<DependencyKind, std::string>> find_dependencies(const std::string& name) {
    BuildOutput build(cache, tests);
    const Observation observation =
        analyze_log(build, trace_log::read_log_entries(records), {{"System.Collections.Stack"}, {}});
    CHECK(observation.untraceable_reason.empty());
    std::set<std::pair<DependencyKind, std::string>> found;
    for (const Dependency& dependency : observation.dependencies) {
      if (dependency.path == "repo/" + name) {
        found.emplace(dependency.kind, dependency.name);
      }
    }
    return found;
  }

  bool is_whole_file(const std::string& name) {
    return find_dependencies(name) == std::set{std::pair(DependencyKind::file, std::string())};
  }
};

constexpr const char* k_endpoints_name = "App.staticwebassets.endpoints.json";
constexpr const char* k_endpoints = R"({"Endpoints": [{"Route": "css/site.css", "AssetFile": "site.css",
  "Selectors": [], "ResponseHeaders": [{"Name": "ETag", "Value": "\"1\""}], "EndpointProperties": []}]})";

} // namespace

TEST_CASE_METHOD(WebLog, "a JSON file counts by the lookups that reached a JSON provider") {
  load_configuration(R"({"Color": "red"})");
  log_hook(Event::configuration_key_read, "InMemory");
  // After the read of a secret, a file name like this key is taken for encoded text.
  log_hook(Event::variable_read, "API_TOKEN");
  log_hook(Event::configuration_key_read, "UseUtcTimestamp", Receiver::json_provider);
  log_hook(Event::configuration_data_read);
  log_hook(Event::configuration_section_listed, "Flags", Receiver::json_provider);
  log_hook(Event::configuration_section_tested, "", Receiver::json_provider);
  const bool has_custom_provider = GENERATE(false, true);
  if (has_custom_provider) {
    records += testing::make_log_record({.event = Event::module_loaded, .detail = 1, .module = 2});
  }
  CHECK(find_dependencies("app.json") ==
        std::set<std::pair<DependencyKind, std::string>>{
            {DependencyKind::keyed_file, ""},
            {DependencyKind::file_entry, "Color"},
            {DependencyKind::file_entry, "UseUtcTimestamp"},
            {DependencyKind::file_section, "Flags"},
            {has_custom_provider ? DependencyKind::file_section : DependencyKind::section_presence, ""}});
}

TEST_CASE_METHOD(WebLog, "a JSON file counts entirely after any access that the rule does not know") {
  load_configuration(R"({"Color": "red"})");
  REQUIRE_FALSE(is_whole_file("app.json"));
  SECTION("another reader") {
    log_access(GENERATE(Event::file_read, Event::file_probed), "app.json", "Other.dll");
  }
  SECTION("a stream from the file provider") {
    log_access(Event::file_read, "app.json", trace_log::k_physical_files_module);
  }
  SECTION("its size") {
    log_hook(Event::file_size_read, "/any/app.json");
  }
  SECTION("another provider, also under a name that a file provider maps") {
    log_hook(Event::configuration_file_loaded, GENERATE("app.json", "mapped.ini"));
  }
  SECTION("the provider's dictionary") {
    log_hook(Event::configuration_data_read, "", Receiver::json_provider);
  }
  SECTION("a library without hooks, or of an unknown version") {
    load_library(GENERATE(trace_log::k_configuration_module, trace_log::k_json_configuration_module),
                 GENERATE(0U, 5U, 12U));
  }
  SECTION("a key that may be a secret") {
    log_hook(Event::configuration_key_read, "Users:ghp_0123456789abcdefSECRET", Receiver::json_provider);
  }
  SECTION("a file that does not load") {
    load_configuration("{");
  }
  CHECK(is_whole_file("app.json"));
}

TEST_CASE_METHOD(WebLog,
                 "a secret in a JSON file gets a checksum of its own only if git tracks the content") {
  is_tracked = GENERATE(false, true);
  const auto [content, has_secret] =
      GENERATE(table<std::string, bool>({{R"({"Color": "red"})", false},
                                         {R"({"Db": {"Password": "tea"}})", true},
                                         {R"({"Color": "Pwd=tea"})", true}}));
  load_configuration(content);
  CHECK(is_whole_file("app.json") == (has_secret && !is_tracked));
}

TEST_CASE_METHOD(WebLog,
                 "a request counts up to the first segment that no asset has, unless that may be a secret") {
  const auto [path, kind, name] = GENERATE(table<std::string, DependencyKind, std::string>(
      {{"/css/site.css/", DependencyKind::file_entry, "css/site.css"},
       {"/CSS/new.css", DependencyKind::file_entry, "CSS/new.css"},
       {"/orders/17/items", DependencyKind::file_section, "orders"},
       {"/css/ghp_0123456789abcdefSECRET", DependencyKind::file_section, "css"},
       {"/", DependencyKind::file_entry, ""}}));
  load_file(k_endpoints_name, k_endpoints, trace_log::k_static_assets_module);
  log_hook(Event::asset_endpoint_requested, path);
  CHECK(find_dependencies(k_endpoints_name) ==
        std::set<std::pair<DependencyKind, std::string>>{{DependencyKind::keyed_file, ""}, {kind, name}});
}

TEST_CASE_METHOD(WebLog, "the endpoints manifest counts entirely if all its assets may have been observed") {
  load_file(k_endpoints_name, k_endpoints, trace_log::k_static_assets_module);
  log_hook(Event::endpoints_grouped);
  log_hook(Event::resource_collection_mapped);
  REQUIRE_FALSE(is_whole_file(k_endpoints_name));
  SECTION("in a route group") {
    log_hook(Event::endpoints_grouped, "", Receiver::asset_data_source);
  }
  SECTION("through Blazor's list of assets") {
    log_hook(GENERATE(Event::asset_endpoints_listed, Event::import_map_rendered));
  }
  SECTION("through a request for that list") {
    log_hook(Event::asset_endpoint_requested, "/_framework/resource-collection.js");
  }
  SECTION("by an assembly that was loaded from bytes") {
    records += testing::make_log_record({.event = Event::module_loaded, .detail = 1, .module = 2});
  }
  SECTION("by a library without hooks, or of an unknown version") {
    load_library(GENERATE(trace_log::k_static_assets_module, trace_log::k_routing_module,
                          trace_log::k_components_module),
                 GENERATE(0U, 12U));
  }
  CHECK(is_whole_file(k_endpoints_name));
}

TEST_CASE_METHOD(WebLog, "the runtime manifest counts by asset only for a known version of the host") {
  const std::string name = "App.staticwebassets.runtime.json";
  const std::uint32_t version = GENERATE(0U, 11U, 12U);
  load_library(trace_log::k_hosting_module, version);
  load_file(name, R"({"ContentRoots": [], "Root": {}})", trace_log::k_hosting_module);
  CHECK(is_whole_file(name) == (version != 11));
}

TEST_CASE_METHOD(WebLog,
                 "a listing of the root section concerns only the environment providers that exist by then") {
  log_hook(Event::configuration_provider_created, "ASPNETCORE_", Receiver::environment_provider);
  log_hook(Event::configuration_section_listed, "", Receiver::environment_provider);
  log_hook(Event::configuration_provider_created, "", Receiver::environment_provider);
  log_hook(Event::configuration_key_read, "Color", Receiver::environment_provider);
  const Event last_event = GENERATE(Event::configuration_section_tested, Event::configuration_section_listed);
  log_hook(last_event, "", Receiver::environment_provider);
  BuildOutput build(cache, tests);
  const std::vector<Dependency> dependencies =
      analyze_log(build, trace_log::read_log_entries(records), {{"System.Collections.Stack"}, {}})
          .dependencies;
  const bool is_listed = last_event == Event::configuration_section_listed;
  CHECK(std::ranges::count(dependencies, DependencyKind::environment, &Dependency::kind) ==
        (is_listed ? 1 : 0));
  CHECK(std::ranges::count(dependencies, "Color", &Dependency::name) == (is_listed ? 0 : 1));
  CHECK(std::ranges::count(dependencies, "ASPNETCORE_Color", &Dependency::name) == 1);
}
