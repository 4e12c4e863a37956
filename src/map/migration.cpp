#include "migration.hpp"

#include "packing.hpp"
#include "rows.hpp"

#include <fmt/core.h>

namespace td::map {

namespace {

// Gives the tables and columns of format 1 their current names, and adds the new columns.
constexpr const char* k_schema_statements = R"sql(
  ALTER TABLE place RENAME TO path;
  ALTER TABLE fact RENAME TO dependency;
  ALTER TABLE note RENAME TO metadata;
  ALTER TABLE seal RENAME TO map_checksum;
  ALTER TABLE dependency RENAME COLUMN place TO path_id;
  ALTER TABLE dependency RENAME COLUMN value TO checksum;
  ALTER TABLE trace RENAME COLUMN setup TO configuration;
  ALTER TABLE trace RENAME COLUMN reason TO untraceable_reason;
  ALTER TABLE trace RENAME COLUMN needs_company TO is_order_dependent;
  ALTER TABLE trace RENAME COLUMN sharers TO batch_size;
  ALTER TABLE trace RENAME COLUMN tests TO test_count;
  ALTER TABLE trace RENAME COLUMN microseconds TO duration_microseconds;
  ALTER TABLE trace RENAME COLUMN uncommitted TO manifest;
  ALTER TABLE trace RENAME COLUMN listing TO discovered_classes;
  ALTER TABLE trace RENAME COLUMN facts TO dependency_ids;
  ALTER TABLE trace ADD COLUMN setup_microseconds INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE trace ADD COLUMN warmup_microseconds INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE trace ADD COLUMN concurrency INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE trace ADD COLUMN is_from_budgeted_run INTEGER NOT NULL DEFAULT 0;
)sql";

// Format 1 has this additional column in the table `trace`, and includes it in the checksum at this index.
constexpr const char* k_removed_column = "looks_outside";
constexpr std::ptrdiff_t k_removed_column_index = 7;
// The number of leading cells of to_cells that format 1 has.
constexpr std::size_t k_old_cell_count = 16;

Hash compute_old_row_checksum(SQLite::Database& database, const Trace& trace) {
  const std::string query = fmt::format("SELECT {} FROM trace WHERE id = {}", k_removed_column, trace.id);
  std::vector<Cell> cells = to_cells(trace);
  cells.resize(k_old_cell_count);
  cells.emplace(cells.begin() + k_removed_column_index, database.execAndGet(query).getString());
  return compute_row_checksum(cells);
}

void upgrade_trace(Trace& trace, int format) {
  trace.configuration[k_format_key] = std::to_string(format);
  trace.manifest.clear(); // Format 1 has a list of uncommitted paths there.
  // In format 1, selectors contain the arguments of NUnit fixtures, which may be secrets.
  for (TestClass& discovered : trace.discovered_classes) {
    discovered.selectors.clear();
  }
}

} // namespace

void migrate_database(SQLite::Database& database, int format) {
  if (format == k_current_format) {
    return;
  }
  database.exec(k_schema_statements);
  std::vector<std::vector<Cell>> updates;
  Hash map_checksum = read_map_checksum(database);
  for (SQLite::Statement row(database, format_trace_query()); row.executeStep();) {
    Trace trace = read_trace(row);
    const Hash old_checksum = compute_old_row_checksum(database, trace);
    upgrade_trace(trace, format);
    // Only the difference is applied, so that corruption of the old row remains detectable.
    const Hash difference = compute_trace_checksum(trace, 0) - old_checksum;
    map_checksum += difference;
    updates.push_back({Blob{pack_configuration(trace.configuration)}, Blob{trace.manifest},
                       Blob{pack_discovered_classes(trace.discovered_classes)},
                       to_cell(read_trace_checksum(row) + difference), trace.id});
  }
  database.exec("PRAGMA secure_delete = ON");
  SQLite::Statement update(
      database,
      "UPDATE trace SET configuration = ?, manifest = ?, discovered_classes = ?, checksum = ? WHERE id = ?");
  for (const std::vector<Cell>& cells : updates) {
    execute_statement(update, cells);
  }
  write_map_checksum(database, map_checksum);
  database.exec(fmt::format("ALTER TABLE trace DROP COLUMN {}; PRAGMA user_version = {}", k_removed_column,
                            k_current_format));
}

} // namespace td::map
