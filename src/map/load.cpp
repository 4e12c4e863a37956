#include "migration.hpp"
#include "rows.hpp"

#include <fmt/core.h>

namespace td::map {

namespace {

// Dependency ids are indexes into a vector. They stay dense, because a writer reuses the ids of evicted rows.
constexpr std::int64_t k_max_dependency_id = 20'000'000;

// Fills `contents.dependencies`, and returns their hashes by id.
std::vector<Hash> load_dependencies(SQLite::Database& database, MapContents& contents) {
  const std::int64_t max_id = database.execAndGet("SELECT ifnull(max(id), 0) FROM dependency").getInt64();
  // Each id that was ever used occupied at least 8 bytes of the file, which never shrinks.
  const std::int64_t file_size = database.execAndGet("PRAGMA page_count").getInt64() *
                                 database.execAndGet("PRAGMA page_size").getInt64();
  if (max_id < 0 || max_id > std::min(k_max_dependency_id, file_size / 8)) {
    throw Error(fmt::format("the maximum dependency id {} is out of range", max_id));
  }
  contents.dependencies.resize(static_cast<std::size_t>(max_id) + 1);
  std::vector<Hash> hashes(contents.dependencies.size());
  read_dependencies(database, [&](std::int64_t id, Dependency dependency) {
    if (id < 0 || id > max_id) {
      throw Error(fmt::format("the dependency id {} is out of range", id));
    }
    hashes[static_cast<std::size_t>(id)] = hash_dependency(dependency);
    contents.dependencies[static_cast<std::size_t>(id)] = std::move(dependency);
  });
  return hashes;
}

void load_traces(SQLite::Database& database, const std::vector<Hash>& dependency_hashes,
                 MapContents& contents) {
  Hash map_checksum = 0;
  for (SQLite::Statement row(database, format_trace_query()); row.executeStep();) {
    Trace trace = read_trace(row);
    Hash dependency_hash_sum = 0;
    for (const DependencyId id : trace.get_dependency_ids()) {
      if (id >= dependency_hashes.size()) {
        throw Error(fmt::format("trace {} refers to the missing dependency {}", trace.id, id));
      }
      dependency_hash_sum += dependency_hashes[id];
    }
    const Hash checksum = compute_trace_checksum(trace, dependency_hash_sum);
    if (checksum != read_trace_checksum(row)) {
      throw Error(fmt::format("trace {} does not match its checksum", trace.id));
    }
    map_checksum += checksum;
    contents.traces.push_back(std::move(trace));
  }
  if (map_checksum != read_map_checksum(database)) {
    throw Error("the traces do not match the map checksum, so one is missing");
  }
  sort_traces(contents.traces);
}

void load_metadata(SQLite::Database& database, MapContents& contents) {
  for (SQLite::Statement row(database, "SELECT name, value, checksum FROM metadata"); row.executeStep();) {
    const std::string name = row.getColumn(0).getString();
    contents.metadata[name] = row.getColumn(1).getString();
    if (compute_metadata_checksum(name, contents.metadata[name]) != to_hash(row.getColumn(2))) {
      throw Error("a metadata entry does not match its checksum");
    }
  }
}

} // namespace

MapContents load_map(const fs::path& file) {
  // A first recording that is killed immediately leaves an empty file.
  if (std::error_code error; fs::file_size(file, error) == 0 || error) {
    throw Error(fmt::format("there is no map at {}", file.string()));
  }
  MapContents contents;
  translate_errors(file, [&] {
    const std::unique_ptr<SQLite::Database> original = open_database(file, false);
    const SQLite::Transaction snapshot(*original);
    const int format = check_format(*original, file);
    // A reader must not modify the file, so it converts a copy of a map in an older format.
    const auto copy = format == k_current_format ? nullptr : copy_to_memory(*original);
    SQLite::Database& database = copy ? *copy : *original;
    try {
      migrate_database(database, format);
      load_traces(database, load_dependencies(database, contents), contents);
      load_metadata(database, contents);
    } catch (const Error& error) {
      throw_corrupt_map(file, error.what());
    }
  });
  return contents;
}

} // namespace td::map
