#pragma once

#include "td/base/time.hpp"
#include "td/model/dependency.hpp"
#include "td/model/test_class.hpp"

#include <map>
#include <string>
#include <vector>

namespace td {

// The settings that a test run depends on besides its dependencies, by display name: "filter", "time zone".
using TestConfiguration = std::map<std::string, std::string>;

// The configuration of a trace from an earlier map format has this key, so that it equals no current one.
constexpr const char* k_format_key = "map format";

// An index into MapContents::dependencies.
using DependencyId = std::uint32_t;

// Maps store the numeric values.
enum class TraceOutcome : std::uint8_t { passed, failed, crashed, hung, skipped, untraceable, flaky };

// The dependencies and the outcome of one recorded run of a test class, a test method or test discovery.
// schemas/map.sql describes the fields.
struct Trace {
  std::int64_t id = 0;
  std::string project;
  std::string framework;
  TestConfiguration configuration;
  std::string class_name;
  std::string method;
  TraceOutcome outcome = TraceOutcome::passed;
  std::string untraceable_reason; // For TraceOutcome::skipped, the input that is not a dependency.

  bool is_order_dependent = false;
  std::size_t batch_size = 1;
  std::size_t test_count = 0;
  Seconds duration{};
  Timestamp recorded;
  Timestamp confirmed;
  std::string head;
  std::string manifest; // A key of MapContents::metadata, or empty if the working tree is unknown.
  std::vector<TestClass> discovered_classes;
  Seconds setup_time{};
  Seconds warmup_time{};
  std::size_t concurrency = 1;
  bool is_from_budgeted_run = false;
  std::string packed_dependencies; // The id lists of a large map would not fit in memory unpacked.

  bool is_discovery() const { return class_name.empty(); }
  std::vector<DependencyId> get_dependency_ids() const;
};

// The traces of one test module, the most recently confirmed first.
using Traces = std::vector<const Trace*>;

// Returns `ids` as Trace::packed_dependencies: sorted, delta-encoded varints.
std::string pack_dependency_ids(std::vector<DependencyId> ids);

// An entire map in memory.
struct MapContents {
  std::vector<Dependency> dependencies;
  std::vector<Trace> traces; // The most recently confirmed first.
  std::map<std::string, std::string> metadata;
};

} // namespace td
