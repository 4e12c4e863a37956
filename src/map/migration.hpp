#pragma once

#include "database.hpp"

namespace td::map {

// Converts `database` from `format` to k_current_format, if they differ. For a file, the caller must have
// begun a write transaction.
//
// Traces of format 1 lack the dependency kinds that format 2 added. They keep their outcomes and durations,
// but are always stale.
void migrate_database(SQLite::Database& database, int format);

} // namespace td::map
