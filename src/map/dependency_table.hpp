#pragma once

#include "database.hpp"

#include <unordered_map>

namespace td::map {

// Writes the tables `dependency` and `path`. It indexes them in memory, so that the file needs no index. An
// instance becomes stale when another connection modifies the database, or when a transaction is rolled back.
class DependencyTable {
public:
  explicit DependencyTable(SQLite::Database& database);

  // Returns the id of `dependency`, which is inserted with the lowest free id if it is new.
  DependencyId store_dependency(const Dependency& dependency);

  // Returns the sum of the hashes of the dependencies in `ids`.
  Hash sum_hashes(const std::vector<DependencyId>& ids) const;

  // Deletes the dependencies and paths that none of `traces` refers to. Returns true if it deleted any, in
  // which case this instance is stale.
  bool delete_unreferenced_rows(const std::vector<Trace>& traces);

private:
  void index_dependency(DependencyId id, Hash hash);
  std::int64_t store_path(const std::string& path);

  SQLite::Database& m_database;
  SQLite::Statement m_insert;
  std::unordered_map<Hash, DependencyId> m_ids_by_hash;
  std::vector<Hash> m_hashes_by_id; // A free id has the hash 0.
  DependencyId m_first_free_id = 1;
  std::unordered_map<std::string, std::int64_t> m_path_ids;
};

} // namespace td::map
