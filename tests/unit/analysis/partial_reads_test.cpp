// Resources that are read by key, and directories that are searched with a pattern.

#include "support/log_records.hpp"
#include "support/real_assembly.hpp"
#include "td/analysis/log_analysis.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/resource_set.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::analysis;
using namespace td::fingerprint;
using trace_log::Event;
using trace_log::Origin;

namespace {

using Explanations = std::set<std::string>;

constexpr const char* k_resource_name = "FxResources.System.Collections.NonGeneric.SR.resources";
constexpr const char* k_secret = "correct-horse-battery";

// A checkout whose test assembly is a copy of a runtime assembly with string resources.
struct PartialReadLog {
  TemporaryDirectory directory;
  fs::path tests = directory.get_path() / "bin/Tests.dll";
  fs::path snapshots = directory.get_path() / "snapshots";
  AssemblyCache cache{{.root = directory.get_path(),
                       .assemblies = {{"Tests.dll", 1}},
                       .secrets = {k_secret},
                       .framework_traits = frameworks::get_framework_traits()}};
  std::string records =
      testing::make_log_record({.event = Event::module_loaded, .module = 1}, tests.string());
  std::vector<Dependency> dependencies;

  PartialReadLog() {
    write_file(tests, read_file(testing::find_runtime_assembly("System.Collections.NonGeneric.dll")));
    write_file(snapshots / "A.B.verified.txt", "");
  }

  void log_resource_event(Event event, const std::string& name = k_resource_name) {
    records += testing::make_log_record({.event = event, .module = 1}, name);
  }

  std::uint32_t get_data_offset() {
    const ResourceSet* set = load_resource_set(cache, *cache.load_assembly(tests), k_resource_name);
    REQUIRE(set != nullptr);
    return set->get_data_offset();
  }

  void log_set_event(Event event, std::uint32_t data_offset, const std::string& key = "") {
    records +=
        testing::make_log_record({.event = event, .origin = Origin::runner, .number = data_offset}, key);
  }

  void log_listing(Event event = Event::directory_listed, Origin origin = Origin::user) {
    records += testing::make_log_record({.event = event, .origin = origin, .detail = 1}, snapshots.string());
  }

  void log_search(const std::string& expression, Origin origin = Origin::user) {
    records += testing::make_log_record({.event = Event::directory_searched, .origin = origin},
                                        snapshots.string() + '\0' + expression);
    log_listing(Event::directory_listed, origin);
  }

  // Analyzes the log, and returns the detail of each dependency of `kind`.
  std::set<std::string> analyze_details(DependencyKind kind) {
    BuildOutput build(cache, tests);
    const Observation observation =
        analyze_log(build, trace_log::read_log_entries(records), {{"System.Collections.Stack"}, {}});
    REQUIRE(observation.untraceable_reason.empty());
    dependencies = observation.dependencies;
    std::set<std::string> details;
    for (const Dependency& dependency : dependencies) {
      if (dependency.kind == kind) {
        details.insert(dependency.detail);
      }
    }
    return details;
  }

  Explanations explain_changes() {
    BuildOutput build(cache, tests);
    Explanations explanations;
    for (const Dependency& dependency : dependencies) {
      if (!build.is_valid(dependency)) {
        explanations.insert(build.explain_change(dependency).text);
      }
    }
    return explanations;
  }

  // Changes the first byte of each `text` in the test assembly. The appended byte makes the cache reload it.
  void edit_assembly(const std::string& text) const {
    const std::string bytes = read_file(tests);
    REQUIRE(bytes.find(text) != std::string::npos);
    write_file(tests, replace_all(bytes, text, "G" + text.substr(1)) + '\0');
  }
};

} // namespace

TEST_CASE_METHOD(PartialReadLog,
                 "a resource set counts by its header and the keys that were looked up in it") {
  log_resource_event(Event::resource_set_requested);
  log_set_event(Event::resource_key_read, get_data_offset(), "InvalidOperation_EmptyStack");
  log_set_event(Event::resource_key_read, get_data_offset(), "Missing");
  log_set_event(Event::resource_key_read, get_data_offset() + 1, "OfAnotherSet");
  log_set_event(Event::resource_set_listed, get_data_offset() + 1);
  CHECK(analyze_details(DependencyKind::resource) ==
        std::set<std::string>{"=", "=InvalidOperation_EmptyStack", "=Missing"});

  edit_assembly("Queue empty.");
  CHECK(explain_changes().empty());
  edit_assembly("Stack empty.");
  const std::string resource = "the resource " + std::string(k_resource_name);
  CHECK(explain_changes() == Explanations{"the key InvalidOperation_EmptyStack of " + resource + " changed"});
  edit_assembly("System.Resources.RuntimeResourceSet");
  CHECK(explain_changes().contains(resource + " changed"));
}

TEST_CASE_METHOD(PartialReadLog, "an entire resource counts if more than its keys may have been read") {
  log_resource_event(Event::resource_set_requested);
  SECTION("an enumeration") {
    log_set_event(Event::resource_set_listed, get_data_offset());
  }
  SECTION("a custom set") {
    log_set_event(Event::resource_set_listed, 0);
  }
  SECTION("a read of the stream") {
    log_resource_event(Event::resource_requested);
  }
  SECTION("a secret key") {
    log_set_event(Event::resource_key_read, get_data_offset(), k_secret);
  }
  SECTION("an unknown format") {
    edit_assembly("System.Resources.RuntimeResourceSet");
  }
  for (const std::string& detail : analyze_details(DependencyKind::resource)) {
    CHECK_THAT(detail, !Catch::Contains(k_secret));
  }
  edit_assembly("Queue empty.");
  CHECK(explain_changes() == Explanations{"the resource " + std::string(k_resource_name) + " changed"});
}

TEST_CASE_METHOD(PartialReadLog, "a resource set that does not exist counts by its absence") {
  log_resource_event(Event::resource_set_requested, "G" + std::string(k_resource_name + 1));
  analyze_details(DependencyKind::resource);
  edit_assembly(k_resource_name);
  CHECK(explain_changes() == Explanations{"the resource G" + std::string(k_resource_name + 1) + " is new"});
}

TEST_CASE_METHOD(PartialReadLog, "a searched directory counts by the names that match") {
  // An old modification time lets the cache reuse the listing.
  fs::last_write_time(snapshots, fs::file_time_type::clock::now() - std::chrono::hours(1));
  log_search("A.B*.verified\"*");
  log_search("A.B*.verified\"*");
  log_listing(Event::directory_listed, Origin::incidental);
  CHECK(analyze_details(DependencyKind::directory) == std::set<std::string>{"A.B*.verified*"});

  write_file(snapshots / "A.C.verified.txt", "");
  CHECK(explain_changes().empty());
  write_file(snapshots / "A.B_1.verified.txt", "");
  CHECK(explain_changes() == Explanations{"the files that match A.B*.verified* in snapshots changed"});
  fs::remove_all(snapshots);
  CHECK(explain_changes() == Explanations{"the files that match A.B*.verified* in snapshots was removed"});
}

TEST_CASE_METHOD(PartialReadLog,
                 "an entire directory counts if more than a pattern's matches may have been read") {
  log_search("A.B*");
  SECTION("another listing") {
    log_listing();
  }
  SECTION("another listing, and a search that is not an input") {
    log_search("A.B*", Origin::incidental);
    log_listing();
  }
  SECTION("a later change of its options or its filter") {
    records += testing::make_log_record({.event = Event::search_modified});
  }
  SECTION("an open directory") {
    log_listing(Event::file_read);
  }
  SECTION("a traversal of its parent") {
    snapshots = directory.get_path();
    log_listing(Event::tree_listed);
  }
  SECTION("only wildcards") {
    log_search("*\"*");
  }
  SECTION("a secret") {
    log_search(k_secret + std::string("*"));
  }
  CHECK(analyze_details(DependencyKind::directory) == std::set<std::string>{""});
}
