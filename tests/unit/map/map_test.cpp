#include "td/map/map.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <set>
#include <thread>

using namespace td;
using namespace std::chrono_literals;

namespace {

const Timestamp k_start = Timestamp(std::chrono::days(20000));

Dependency make_method_dependency(Hash key, Hash checksum = 1) {
  return {DependencyKind::method, "out/Shop.dll", key, "Cart.Total()", "", checksum};
}

Trace make_trace(const std::string& name, Timestamp time = k_start) {
  return {.project = "Tests.csproj",
          .framework = "net10.0",
          .configuration = {{"culture", "fr"}},
          .class_name = name,
          .recorded = time,
          .confirmed = time};
}

// Returns a description of each trace in `contents` that does not depend on row ids.
std::multiset<std::string> describe_traces(const MapContents& contents) {
  std::multiset<std::string> traces;
  for (const Trace& trace : contents.traces) {
    Hash dependency_hash_sum = 0;
    for (const DependencyId id : trace.get_dependency_ids()) {
      dependency_hash_sum += hash_dependency(contents.dependencies[id]);
    }
    traces.insert(trace.project + trace.class_name + to_hex(dependency_hash_sum) + trace.head +
                  trace.configuration.at("culture") + std::to_string(static_cast<int>(trace.outcome)) +
                  std::to_string(trace.discovered_classes.size()));
  }
  return traces;
}

struct MapFixture {
  TemporaryDirectory directory;
  fs::path file = directory.get_path() / "map.db";
};

} // namespace

TEST_CASE_METHOD(MapFixture, "a stored and confirmed trace round-trips") {
  Trace trace = make_trace("");
  trace.discovered_classes = {{"Shop.CartTests", 3, {"custom name"}, {"Adds", "Totals"}}};
  trace.duration = 1500ms;
  const Dependency blocks{
      DependencyKind::blocks, "repo/é.dll", ~Hash{0}, "A.B()", std::string("\0\xFF", 2), 7};
  map::Writer writer(file);
  trace.id = writer.add_trace(trace, {blocks}, {});
  trace.head = "abc";
  trace.manifest = "manifest 1";
  writer.confirm_traces({trace});

  const MapContents contents = map::load_map(file);
  REQUIRE(contents.traces.size() == 1);
  const Trace& loaded = contents.traces.front();
  CHECK(contents.dependencies.at(loaded.get_dependency_ids().at(0)) == blocks);
  CHECK(loaded.discovered_classes.at(0).methods == trace.discovered_classes[0].methods);
  CHECK(loaded.discovered_classes.at(0).selectors == trace.discovered_classes[0].selectors);
  CHECK(loaded.duration == trace.duration);
  CHECK(loaded.head == "abc");
  CHECK(loaded.manifest == trace.manifest);
}

TEST_CASE_METHOD(MapFixture, "a flipped bit is either detected or has no effect") {
  {
    map::Writer writer(file);
    writer.add_trace(make_trace("A"), {make_method_dependency(1), make_method_dependency(2)}, {});
    Trace failure = make_trace("A", k_start + 1s);
    failure.outcome = TraceOutcome::failed;
    writer.add_trace(failure, {make_method_dependency(1)}, {});
    writer.set_metadata({{"name", "value"}});
  }
  const std::string original = read_file(file);
  const std::multiset<std::string> expected = describe_traces(map::load_map(file));
  std::mt19937 random(7);
  std::size_t rejected_count = 0;
  for (std::size_t offset = 0; offset < original.size(); ++offset) {
    // The schema text and the free space are sampled. A bit is flipped in every other byte.
    if ((original[offset] == 0 || (offset > 200 && offset < 4096)) && random() % 100 != 0) {
      continue;
    }
    std::string corrupted = original;
    corrupted[offset] = static_cast<char>(corrupted[offset] ^ 1 << random() % 8);
    write_file(file, corrupted);
    try {
      const MapContents contents = map::load_map(file);
      INFO("at offset " << offset);
      CHECK(describe_traces(contents) == expected);
    } catch (const Error&) {
      ++rejected_count;
    }
  }
  CHECK(rejected_count > 100);
}

TEST_CASE_METHOD(MapFixture, "concurrent writers and a reader lose no trace") {
  constexpr Hash k_trace_count = 15;
  map::Writer(file).evict_traces(k_start);
  const auto write_traces = [&](const std::string& name) {
    map::Writer writer(file);
    for (Hash index = 0; index < k_trace_count; ++index) {
      const std::int64_t first =
          writer.add_trace(make_trace(name),
                           {make_method_dependency(index), make_method_dependency(100 + index, name[0])}, {});
      writer.add_trace(make_trace(name + std::to_string(index)), {make_method_dependency(index)}, {first});
      writer.evict_traces(k_start);
    }
  };
  {
    const std::jthread first_writer(write_traces, "A");
    const std::jthread second_writer(write_traces, "B");
    for (int read_count = 0; read_count < 10; ++read_count) {
      CHECK_NOTHROW(map::load_map(file));
    }
  }
  const MapContents contents = map::load_map(file);
  CHECK(contents.traces.size() == 2 * k_trace_count);
  for (const Trace& trace : contents.traces) {
    CHECK(contents.dependencies.at(trace.get_dependency_ids().at(0)) ==
          make_method_dependency(std::stoul(trace.class_name.substr(1))));
  }
}

TEST_CASE_METHOD(MapFixture, "a merged map contains each trace once, with its latest confirmation") {
  const fs::path other = directory.get_path() / "other.db";
  const fs::path expected = directory.get_path() / "expected.db";
  Trace shared = make_trace("Shared");
  map::Writer(file).add_trace(shared, {make_method_dependency(1)}, {});
  shared.confirmed += 1h;
  shared.head = "later";
  for (const fs::path& path : {other, expected}) {
    map::Writer writer(path);
    writer.add_trace(make_trace("Other"), {make_method_dependency(3), make_method_dependency(2)}, {});
    writer.add_trace(shared, {make_method_dependency(1)}, {});
  }
  map::Writer(file).merge_map(map::load_map(other));
  map::Writer(file).merge_map(map::load_map(other));
  CHECK(describe_traces(map::load_map(file)) == describe_traces(map::load_map(expected)));
}

TEST_CASE_METHOD(MapFixture, "a merged map retains the manifest of the latest recording of each module") {
  const auto add_recording = [](const fs::path& path, const std::string& project, const std::string& manifest,
                                Timestamp time) {
    map::Writer writer(path);
    Trace discovery = make_trace("", time);
    discovery.project = project;
    discovery.manifest = writer.store_manifest(manifest);
    writer.add_trace(discovery, {}, {});
    return discovery.manifest;
  };
  const fs::path other = directory.get_path() / "other.db";
  add_recording(file, "A", "superseded", k_start);
  const std::string shared_name = add_recording(file, "B", "shared", k_start);
  add_recording(other, "C", "shared", k_start);
  const std::string latest_name = add_recording(other, "A", "latest", k_start + 1h);
  map::Writer writer(file);
  writer.set_metadata({{"evaluation", ""}});
  writer.merge_map(map::load_map(other));
  writer.evict_traces(k_start + 2h);
  CHECK(map::load_map(file).metadata == std::map<std::string, std::string>{{"evaluation", ""},
                                                                           {latest_name, "latest"},
                                                                           {shared_name, "shared"}});
}

TEST_CASE("the oldest manifests are evicted when their total size exceeds the limit") {
  const std::vector<Trace> traces{{.project = "A", .manifest = "new"},
                                  {.project = "B", .manifest = "new"},
                                  {.project = "C", .manifest = "older"},
                                  {.project = "D", .manifest = "oldest"}};
  CHECK(map::choose_manifests(traces, {{"new", 12 << 20}, {"older", 12 << 20}, {"oldest", 12 << 20}}) ==
        std::set<std::string>{"new", "older"});
}

TEST_CASE("eviction bounds the trace count, and retains the traces of the last week") {
  // There are ten recordings per day. One class changes in each of them, and the other once per day.
  std::vector<Trace> traces;
  Timestamp now = k_start;
  for (int recording = 0; recording < 500; ++recording, now += 144min) {
    for (const std::string name : {"Hot", "Daily"}) {
      const auto last = std::ranges::find(traces, name, &Trace::class_name);
      if (name == "Daily" && recording % 10 != 0) {
        last->confirmed = now;
        std::rotate(traces.begin(), last, last + 1);
      } else {
        traces.insert(traces.begin(), make_trace(name, now))->id = recording * 2 + (name == "Hot" ? 1 : 0);
      }
    }
    const std::vector<std::int64_t> evicted_ids = map::choose_evictions(traces, now);
    std::erase_if(traces, [&](const Trace& trace) { return std::ranges::count(evicted_ids, trace.id) > 0; });
  }
  CHECK(traces.size() <= 40);
  for (Timestamp time = now - 7 * 24h; time < now; time += 144min) {
    CHECK(std::ranges::any_of(traces, [&](const Trace& trace) {
      return trace.class_name == "Daily" && trace.recorded <= time && time <= trace.confirmed;
    }));
  }
}
