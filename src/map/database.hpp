#pragma once

// Opens the SQLite database of a map, and executes statements on it.

#include "td/map/map.hpp"

#include <SQLiteCpp/SQLiteCpp.h>

#include <functional>
#include <variant>

namespace td::map {

constexpr int k_current_format = 2;

struct Blob {
  std::string bytes;
};
using Cell = std::variant<std::int64_t, std::string, Blob>;

inline Cell to_cell(Hash hash) {
  return static_cast<std::int64_t>(hash);
}

inline Hash to_hash(const SQLite::Column& column) {
  return static_cast<Hash>(column.getInt64());
}

// Throws a CorruptMapError that names `file` and `reason`.
[[noreturn]] void throw_corrupt_map(const fs::path& file, std::string_view reason);

// Calls `operation`, and converts SQLite's exceptions to a CorruptMapError or an Error that names `file`.
void translate_errors(const fs::path& file, const std::function<void()>& operation);

std::unique_ptr<SQLite::Database> open_database(const fs::path& file, bool may_create);

// Returns an in-memory copy of `source`.
std::unique_ptr<SQLite::Database> copy_to_memory(SQLite::Database& source);

// Returns the format of `database`. Throws CorruptMapError if it is not a map, and Error if its format is
// newer than k_current_format.
int check_format(SQLite::Database& database, const fs::path& file);

// Binds `cells` to the parameters of `statement`, and executes it.
void execute_statement(SQLite::Statement& statement, const std::vector<Cell>& cells);
void execute_statement(SQLite::Database& database, const std::string& sql, const std::vector<Cell>& cells);

} // namespace td::map
