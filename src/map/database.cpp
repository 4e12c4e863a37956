#include "database.hpp"

#include <SQLiteCpp/Backup.h>
#include <fmt/core.h>
#include <sqlite3.h>

namespace td::map {

namespace {

constexpr unsigned k_application_id = 0x74646d70; // "tdmp"
constexpr int k_lock_timeout_ms = 120'000;

void bind_cell(SQLite::Statement& statement, int index, const Cell& cell) {
  if (const auto* blob = std::get_if<Blob>(&cell)) {
    statement.bind(index, blob->bytes.data(), static_cast<int>(blob->bytes.size()));
  } else if (const auto* text = std::get_if<std::string>(&cell)) {
    statement.bind(index, *text);
  } else {
    statement.bind(index, std::get<std::int64_t>(cell));
  }
}

// A map is untrusted, so no trigger, view or function in its schema may run.
std::unique_ptr<SQLite::Database> open_restricted_database(const std::string& name, int flags) {
  auto database = std::make_unique<SQLite::Database>(
      name, SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX | flags, k_lock_timeout_ms);
  for (const int feature :
       {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    sqlite3_db_config(database->getHandle(), feature, 0, nullptr);
  }
  sqlite3_db_config(database->getHandle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  database->exec("PRAGMA cell_size_check = ON");
  return database;
}

} // namespace

void throw_corrupt_map(const fs::path& file, std::string_view reason) {
  throw CorruptMapError(fmt::format("the map {} is corrupt: {}", file.string(), reason));
}

void translate_errors(const fs::path& file, const std::function<void()>& operation) {
  try {
    operation();
  } catch (const SQLite::Exception& error) {
    // SQLITE_ERROR indicates a missing table or column. SQLiteCpp uses a negative code for a missing row.
    const int code = error.getErrorCode();
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code <= SQLITE_ERROR) {
      throw_corrupt_map(file, error.what());
    }
    throw Error(fmt::format("cannot use the map {}: {}", file.string(), error.what()));
  }
}

std::unique_ptr<SQLite::Database> open_database(const fs::path& file, bool may_create) {
  // A reader requests write access too, so that it can roll back the journal of a killed writer. SQLite falls
  // back to read-only access if the file is write-protected.
  return open_restricted_database(fs::absolute(file).string(), may_create ? SQLite::OPEN_CREATE : 0);
}

std::unique_ptr<SQLite::Database> copy_to_memory(SQLite::Database& source) {
  std::unique_ptr<SQLite::Database> copy = open_restricted_database(":memory:", SQLite::OPEN_CREATE);
  SQLite::Backup(*copy, source).executeStep();
  return copy;
}

int check_format(SQLite::Database& database, const fs::path& file) {
  const int format = database.execAndGet("PRAGMA user_version").getInt();
  const unsigned application_id = database.execAndGet("PRAGMA application_id").getUInt();
  if (application_id != k_application_id) {
    throw CorruptMapError(fmt::format("{} is not a td map: application_id is {:#x}, expected {:#x}",
                                      file.string(), application_id, k_application_id));
  }
  if (format < 1) {
    throw_corrupt_map(file, fmt::format("user_version is {}, expected at least 1", format));
  }
  if (format > k_current_format) {
    throw Error(fmt::format("the map {} is from a newer td: it has format {}, and this td reads format {}",
                            file.string(), format, k_current_format));
  }
  return format;
}

void execute_statement(SQLite::Statement& statement, const std::vector<Cell>& cells) {
  statement.reset();
  for (int index = 0; const Cell& cell : cells) {
    bind_cell(statement, ++index, cell);
  }
  statement.exec();
}

void execute_statement(SQLite::Database& database, const std::string& sql, const std::vector<Cell>& cells) {
  SQLite::Statement statement(database, sql);
  execute_statement(statement, cells);
}

} // namespace td::map
