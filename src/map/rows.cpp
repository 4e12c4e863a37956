#include "rows.hpp"

#include "packing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace td::map {

namespace {

// These are the indexes of the columns that follow k_trace_columns in format_trace_query.
constexpr int k_checksum_index = 20;
constexpr int k_dependency_ids_index = 21;
constexpr int k_id_index = 22;

// This is in the year 2096. Much later times overflow Timestamp.
constexpr std::int64_t k_max_milliseconds = 4'000'000'000'000;

Timestamp to_timestamp(std::int64_t milliseconds) {
  return Timestamp(std::chrono::milliseconds(std::clamp<std::int64_t>(milliseconds, 0, k_max_milliseconds)));
}

} // namespace

std::int64_t to_milliseconds(Timestamp time) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch()).count();
}

std::vector<Cell> to_cells(const Trace& trace) {
  const auto to_integer = [](auto value) { return static_cast<std::int64_t>(value); };
  const auto to_microseconds = [](Seconds time) { return std::int64_t{std::llround(time.count() * 1e6)}; };
  return {trace.project,
          trace.framework,
          Blob{pack_configuration(trace.configuration)},
          trace.class_name,
          trace.method,
          to_integer(trace.outcome),
          trace.untraceable_reason,
          to_integer(trace.is_order_dependent),
          to_integer(trace.batch_size),
          to_integer(trace.test_count),
          to_microseconds(trace.duration),
          to_milliseconds(trace.recorded),
          to_milliseconds(trace.confirmed),
          trace.head,
          Blob{trace.manifest},
          Blob{pack_discovered_classes(trace.discovered_classes)},
          to_microseconds(trace.setup_time),
          to_microseconds(trace.warmup_time),
          to_integer(trace.concurrency),
          to_integer(trace.is_from_budgeted_run)};
}

std::string format_trace_query(std::string_view where_clause) {
  return fmt::format("SELECT {}, checksum, dependency_ids, id FROM trace {}", k_trace_columns, where_clause);
}

Trace read_trace(SQLite::Statement& row) {
  int index = 0;
  const auto read_string = [&] { return row.getColumn(index++).getString(); };
  const auto read_integer = [&] { return row.getColumn(index++).getInt64(); };
  const auto read_duration = [&] { return Seconds(static_cast<double>(read_integer()) / 1e6); };
  // The elements of a braced initializer list are evaluated in order.
  return {.id = row.getColumn(k_id_index).getInt64(),
          .project = read_string(),
          .framework = read_string(),
          .configuration = unpack_configuration(read_string()),
          .class_name = read_string(),
          .method = read_string(),
          .outcome = static_cast<TraceOutcome>(read_integer()),
          .untraceable_reason = read_string(),
          .is_order_dependent = read_integer() != 0,
          .batch_size = static_cast<std::size_t>(read_integer()),
          .test_count = static_cast<std::size_t>(read_integer()),
          .duration = read_duration(),
          .recorded = to_timestamp(read_integer()),
          .confirmed = to_timestamp(read_integer()),
          .head = read_string(),
          .manifest = read_string(),
          .discovered_classes = unpack_discovered_classes(read_string()),
          .setup_time = read_duration(),
          .warmup_time = read_duration(),
          .concurrency = static_cast<std::size_t>(read_integer()),
          .is_from_budgeted_run = read_integer() != 0,
          .packed_dependencies = row.getColumn(k_dependency_ids_index).getString()};
}

Hash read_trace_checksum(SQLite::Statement& row) {
  return to_hash(row.getColumn(k_checksum_index));
}

void sort_traces(std::vector<Trace>& traces) {
  std::ranges::sort(traces, std::greater(),
                    [](const Trace& trace) { return std::tuple(trace.confirmed, trace.recorded, trace.id); });
}

void read_dependencies(SQLite::Database& database,
                       const std::function<void(std::int64_t, Dependency)>& visit) {
  std::unordered_map<std::int64_t, std::string> paths;
  for (SQLite::Statement row(database, "SELECT id, name FROM path"); row.executeStep();) {
    paths[row.getColumn(0).getInt64()] = row.getColumn(1).getString();
  }
  for (SQLite::Statement row(
           database, "SELECT id, kind, path_id, key, name, detail, checksum FROM dependency ORDER BY id");
       row.executeStep();) {
    visit(row.getColumn(0).getInt64(),
          {static_cast<DependencyKind>(row.getColumn(1).getInt()), paths[row.getColumn(2).getInt64()],
           to_hash(row.getColumn(3)), row.getColumn(4).getString(), row.getColumn(5).getString(),
           to_hash(row.getColumn(6))});
  }
}

Hash compute_row_checksum(const std::vector<Cell>& cells) {
  Hasher hasher;
  for (const Cell& cell : cells) {
    if (const auto* number = std::get_if<std::int64_t>(&cell)) {
      hasher.add(static_cast<Hash>(*number));
    } else {
      hasher.add(std::holds_alternative<Blob>(cell) ? std::get<Blob>(cell).bytes
                                                    : std::get<std::string>(cell));
    }
  }
  return hasher.finish();
}

Hash compute_trace_checksum(const Trace& trace, Hash dependency_hash_sum) {
  // The parts are added, so that a row can be updated without loading its dependencies.
  return compute_row_checksum(to_cells(trace)) + dependency_hash_sum;
}

Hash compute_metadata_checksum(std::string_view name, std::string_view value) {
  return Hasher().add(name).add(hash_bytes(value)).finish();
}

Hash read_map_checksum(SQLite::Database& database) {
  return to_hash(database.execAndGet("SELECT sum FROM map_checksum"));
}

void write_map_checksum(SQLite::Database& database, Hash checksum) {
  execute_statement(database, "UPDATE map_checksum SET sum = ?", {to_cell(checksum)});
}

} // namespace td::map
