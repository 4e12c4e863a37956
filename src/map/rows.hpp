#pragma once

// Converts between the model and the rows of schemas/map.sql, and computes their checksums.

#include "database.hpp"

namespace td::map {

// The columns of the table `trace` that to_cells returns.
constexpr const char* k_trace_columns =
    "project, framework, configuration, class, method, outcome, untraceable_reason, is_order_dependent, "
    "batch_size, test_count, duration_microseconds, recorded, confirmed, head, manifest, "
    "discovered_classes, setup_microseconds, warmup_microseconds, concurrency, is_from_budgeted_run";

std::int64_t to_milliseconds(Timestamp time);

// Returns the values of k_trace_columns for `trace`.
std::vector<Cell> to_cells(const Trace& trace);

// Returns a query for the traces that satisfy `where_clause`, or for all traces if it is empty.
std::string format_trace_query(std::string_view where_clause = {});
// These two functions decode the current `row` of that query.
Trace read_trace(SQLite::Statement& row);
Hash read_trace_checksum(SQLite::Statement& row);

// Sorts `traces` by descending confirmation time.
void sort_traces(std::vector<Trace>& traces);

// Calls `visit` with the id and the content of each dependency, in ascending order of id.
void read_dependencies(SQLite::Database& database,
                       const std::function<void(std::int64_t, Dependency)>& visit);

Hash compute_row_checksum(const std::vector<Cell>& cells);
// Returns the checksum of `trace`, where `dependency_hash_sum` is the sum of the hashes of its dependencies.
Hash compute_trace_checksum(const Trace& trace, Hash dependency_hash_sum);
Hash compute_metadata_checksum(std::string_view name, std::string_view value);

// The map checksum is the sum of the checksums of all traces.
Hash read_map_checksum(SQLite::Database& database);
void write_map_checksum(SQLite::Database& database, Hash checksum);

} // namespace td::map
