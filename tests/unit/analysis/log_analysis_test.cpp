#include "support/log_records.hpp"
#include "support/real_assembly.hpp"
#include "td/analysis/log_analysis.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::analysis;
using namespace td::fingerprint;
using trace_log::Event;
using trace_log::Origin;

namespace {

// A checkout whose test assembly is a copy of a runtime assembly, and a log to which a test appends records.
struct TracedCheckout {
  TemporaryDirectory directory;
  fs::path tests = directory.get_path() / "bin/Tests.dll";
  AssemblyCache cache{{.root = directory.get_path(),
                       .assemblies = {{"Tests.dll", 1}},
                       .documentation = {"Tests.xml"},
                       .framework_traits = frameworks::get_framework_traits()}};
  std::string records;

  TracedCheckout() {
    write_file(tests, read_file(testing::find_runtime_assembly("System.Collections.NonGeneric.dll")));
    append_record({.event = Event::module_loaded, .module = 1}, tests.string());
  }

  void append_record(trace_log::Record record, const std::string& text = "") {
    records += testing::make_log_record(record, text);
  }

  void append_file_event(Event event, const std::string& path, Origin origin = Origin::user,
                         bool existed = true) {
    append_record({.event = event, .origin = origin, .detail = existed},
                  (directory.get_path() / path).string());
  }

  Observation analyze_records() {
    BuildOutput build(cache, tests);
    return analyze_log(build, trace_log::read_log_entries(records), {{"System.Collections.Stack"}, {}});
  }

  bool is_observation_valid(const Observation& observation) {
    BuildOutput build(cache, tests);
    return std::ranges::all_of(observation.dependencies,
                               [&](const Dependency& dependency) { return build.is_valid(dependency); });
  }
};

} // namespace

TEST_CASE_METHOD(TracedCheckout,
                 "a read of a PDB counts for the user, and not for the runner or a stack trace") {
  const Origin origin = GENERATE(Origin::user, Origin::runner, Origin::loader, Origin::incidental);
  write_file(directory.get_path() / "bin/Tests.pdb", "one");
  append_file_event(Event::file_read, "bin/Tests.pdb", origin);
  const Observation observation = analyze_records();
  write_file(directory.get_path() / "bin/Tests.pdb", "other");
  CHECK(is_observation_valid(observation) == (origin != Origin::user));
}

TEST_CASE_METHOD(TracedCheckout, "a file that a class probed and then created must be absent or unmodified") {
  const fs::path file = directory.get_path() / "bin/app.db";
  append_file_event(Event::file_probed, "bin/app.db", Origin::user, false);
  append_file_event(Event::file_opened_or_created, "bin/app.db", Origin::user, false);
  write_file(file, "left");
  const Observation observation = analyze_records();
  CHECK(is_observation_valid(observation));
  fs::remove(file);
  CHECK(is_observation_valid(observation));
  write_file(file, "seeded by a later change");
  CHECK_FALSE(is_observation_valid(observation));
}

TEST_CASE_METHOD(TracedCheckout,
                 "a probed name that may be a secret is not stored, and its file still counts") {
  const std::string path =
      GENERATE("bin/ghp_0123456789abcdefSECRET.json", "bin/cache/ghp_0123456789abcdefSECRET/data");
  append_file_event(Event::file_probed, path, Origin::user, false);
  const Observation observation = analyze_records();
  CHECK(std::ranges::none_of(observation.dependencies, [](const Dependency& dependency) {
    return dependency.path.find("ghp_") != std::string::npos;
  }));
  write_file(directory.get_path() / "unrelated", "");
  CHECK(is_observation_valid(observation));
  write_file(directory.get_path() / path, "");
  CHECK_FALSE(is_observation_valid(observation));
}

TEST_CASE_METHOD(TracedCheckout, "a file that a class read and then removed makes its trace stale") {
  append_file_event(Event::file_read, "gone.txt");
  CHECK_FALSE(is_observation_valid(analyze_records()));
}

TEST_CASE_METHOD(TracedCheckout,
                 "a child that never reports, or a runtime with no profiler, makes a class untraceable") {
  append_record({.event = Event::program_requested, .number = 7}, "/usr/bin/tool");
  CHECK(analyze_records().untraceable_reason == "it starts tool, which cannot be traced");
  append_record({.event = Event::process_started, .number = 7}, "/usr/bin/tool");
  CHECK(analyze_records().untraceable_reason.empty());
  append_record({.event = Event::runtime_loaded, .number = 7});
  CHECK_FALSE(analyze_records().untraceable_reason.empty());
  records.clear();
  CHECK(analyze_records().untraceable_reason == "the tracer did not see the test assembly load");
}

TEST_CASE_METHOD(TracedCheckout, "without the runtime's hooks, all of an assembly counts") {
  CHECK(std::ranges::count(analyze_records().dependencies, DependencyKind::content, &Dependency::kind) == 0);
  append_record({.event = Event::hooks_missing});
  CHECK(std::ranges::count(analyze_records().dependencies, DependencyKind::content, &Dependency::kind) == 1);
}

TEST_CASE_METHOD(TracedCheckout, "a called method that has no code to compile is still a dependency") {
  write_file(tests, read_file(testing::find_runtime_assembly("System.Threading.Channels.dll")));
  const MappedFile file(tests);
  const assembly::Image image(file.get_bytes());
  for (const assembly::Token method : image.get_metadata().get_rows(assembly::Table::method_def)) {
    if (assembly::read_body(image, method)) {
      append_record({.event = Event::method_compiled, .module = 1, .number = method.value});
    }
  }
  const std::vector<Dependency> dependencies = analyze_records().dependencies;
  // The method is abstract, and ReadAsync calls it.
  CHECK(std::ranges::any_of(dependencies, [](const Dependency& dependency) {
    return dependency.kind == DependencyKind::method && dependency.name == "ChannelReader.TryRead()";
  }));
}

TEST_CASE_METHOD(TracedCheckout, "a dependency path that escapes the repository is rejected") {
  BuildOutput build(cache, tests);
  for (const char* path : {"other/../x", "repo/../x", "out/../../x", "repo//etc/hostname"}) {
    CHECK_THROWS_AS(build.compute_checksum({.kind = DependencyKind::file, .path = path}), Error);
  }
}

TEST_CASE_METHOD(TracedCheckout,
                 "a web manifest counts except for Hot Reload's key, which each build regenerates") {
  const auto [file, manifest] = GENERATE(table<std::string, std::string>(
      {{"bin/App.staticwebassets.runtime.json",
        R"({"Children": {"Sdk.HotReload.BrowserTools.Config.js.gz": {"SubPath": "KEY.gz"}, "site.css.gz": {"SubPath": "STYLE.gz"}}})"},
       {"bin/App.staticwebassets.endpoints.json",
        R"({"Endpoints": [{"Route": "KEY.js", "AssetFile": "Sdk.HotReload.BrowserTools.Config.js"}, {"Route": "STYLE.css", "AssetFile": "site.css"}]})"}}));
  write_file(directory.get_path() / file, manifest);
  append_file_event(Event::file_read, file);
  const Observation observation = analyze_records();
  const std::string changed = GENERATE("KEY", "STYLE");
  write_file(directory.get_path() / file, replace_all(manifest, changed, "other"));
  CHECK(is_observation_valid(observation) == (changed == "KEY"));
}

TEST_CASE_METHOD(TracedCheckout,
                 "XML documentation counts only by loadability if a library rule proves it unused") {
  const auto [caller_name, expected_valid] = GENERATE(
      table<std::string, bool>({{"Swashbuckle.AspNetCore.SwaggerGen.dll", true}, {"Other.dll", false}}));
  const fs::path caller = directory.get_path() / "bin" / caller_name;
  const fs::path documentation = directory.get_path() / "bin/Tests.xml";
  fs::copy_file(tests, caller);
  write_file(documentation, "<doc>before</doc>");
  append_record({.event = Event::module_loaded, .module = 2}, caller.string());
  append_record({.event = Event::file_read, .origin = Origin::watched_library, .detail = 1, .caller = 2},
                documentation.string());
  const Observation observation = analyze_records();
  write_file(documentation, "<doc>after</doc>");
  CHECK(is_observation_valid(observation) == expected_valid);
  write_file(documentation, "<doc>");
  CHECK_FALSE(is_observation_valid(observation));
}

TEST_CASE_METHOD(TracedCheckout,
                 "a connection depends on the repository's projects unless a database driver made it") {
  const auto [caller_name, expected_count] =
      GENERATE(table<std::string, int>({{"Npgsql.dll", 0}, {"Grpc.Net.Client.dll", 1}}));
  append_record({.event = Event::module_loaded, .module = 2}, "/missing/" + caller_name);
  append_record({.event = Event::connected, .caller = 2}, "5432");
  CHECK(std::ranges::count(analyze_records().dependencies, DependencyKind::project_sources,
                           &Dependency::kind) == expected_count);
}
