// fixtures/format1.db was written by `td record` of commit a5a3387, on examples/shop with one more test
// class.

#include "td/map/map.hpp"

#include <SQLiteCpp/SQLiteCpp.h>
#include <catch2/catch.hpp>

#include <cmath>
#include <set>

using namespace td;

namespace {

struct ReleasedMap {
  TemporaryDirectory directory;
  fs::path file = directory.get_path() / "map.db";

  ReleasedMap() { write_file(file, read_file(TD_SOURCE_DIR "/tests/unit/map/fixtures/format1.db")); }

  static void check_contents(const MapContents& contents) {
    std::map<std::string, long> microseconds;
    std::set<DependencyId> dependencies;
    for (const Trace& trace : contents.traces) {
      microseconds[trace.class_name] = std::lround(trace.duration.count() * 1e6);
      std::ranges::copy(trace.get_dependency_ids(), std::inserter(dependencies, dependencies.end()));
      CHECK(trace.configuration.at(k_format_key) == "1");
      CHECK(trace.discovered_classes.size() == (trace.is_discovery() ? 5 : 0));
    }
    CHECK(microseconds == std::map<std::string, long>{{"", 0},
                                                      {"Shop.Tests.CartTests", 89634},
                                                      {"Shop.Tests.CheckoutTests", 85336},
                                                      {"Shop.Tests.ShippingTests", 57473},
                                                      {"Shop.Tests.StockTests", 52067},
                                                      {"Shop.Tests.VariableTests", 27827}});
    CHECK(dependencies.size() == 162);
    CHECK(contents.metadata.size() == 3);
  }
};

} // namespace

TEST_CASE_METHOD(ReleasedMap, "a map of format 1 is read completely without being modified") {
  const std::string bytes = read_file(file);
  check_contents(map::load_map(file));
  CHECK(read_file(file) == bytes);
}

TEST_CASE_METHOD(ReleasedMap, "a writer converts a map of format 1 without data loss") {
  map::Writer writer(file);
  CHECK(SQLite::Database(file.string()).execAndGet("PRAGMA user_version").getInt() == 2);
  check_contents(map::load_map(file));
  writer.add_trace({.class_name = "New"}, {}, {});
  CHECK(map::load_map(file).traces.size() == 7);
}

TEST_CASE_METHOD(ReleasedMap, "a map of format 1 merges into a current one") {
  const fs::path current = directory.get_path() / "current.db";
  map::Writer(current).merge_map(map::load_map(file));
  check_contents(map::load_map(current));
}

TEST_CASE_METHOD(ReleasedMap, "corruption of a map of format 1 is detected before and after its conversion") {
  SQLite::Database(file.string(), SQLite::OPEN_READWRITE).exec("UPDATE trace SET tests = tests + 1");
  CHECK_THROWS_AS(map::load_map(file), map::CorruptMapError);
  const map::Writer writer(file);
  CHECK_THROWS_AS(map::load_map(file), map::CorruptMapError);
}

TEST_CASE_METHOD(ReleasedMap, "a converted map has the tables and columns of a new map") {
  const auto list_columns = [](const fs::path& path) {
    const map::Writer writer(path);
    return SQLite::Database(path.string())
        .execAndGet("SELECT group_concat(name, ' ') FROM (SELECT t.name || '.' || c.name AS name "
                    "FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY t.name, c.cid)")
        .getString();
  };
  CHECK(list_columns(file) == list_columns(directory.get_path() / "new.db"));
}
