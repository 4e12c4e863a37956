#include "dependency_table.hpp"

#include "rows.hpp"

#include <algorithm>

namespace td::map {

DependencyTable::DependencyTable(SQLite::Database& database)
    : m_database(database), m_insert(database, "INSERT INTO dependency VALUES (?, ?, ?, ?, ?, ?, ?)") {
  read_dependencies(database, [&](std::int64_t id, const Dependency& dependency) {
    index_dependency(static_cast<DependencyId>(id), hash_dependency(dependency));
  });
  for (SQLite::Statement row(database, "SELECT id, name FROM path"); row.executeStep();) {
    m_path_ids[row.getColumn(1).getString()] = row.getColumn(0).getInt64();
  }
}

DependencyId DependencyTable::store_dependency(const Dependency& dependency) {
  const Hash hash = hash_dependency(dependency);
  if (const auto found = m_ids_by_hash.find(hash); found != m_ids_by_hash.end()) {
    return found->second;
  }
  while (m_first_free_id < m_hashes_by_id.size() && m_hashes_by_id[m_first_free_id] != 0) {
    ++m_first_free_id;
  }
  execute_statement(m_insert, {std::int64_t{m_first_free_id}, static_cast<std::int64_t>(dependency.kind),
                               store_path(dependency.path), to_cell(dependency.key), dependency.name,
                               Blob{dependency.detail}, to_cell(dependency.checksum)});
  index_dependency(m_first_free_id, hash);
  return m_first_free_id;
}

Hash DependencyTable::sum_hashes(const std::vector<DependencyId>& ids) const {
  Hash sum = 0;
  for (const DependencyId id : ids) {
    sum += m_hashes_by_id.at(id);
  }
  return sum;
}

bool DependencyTable::delete_unreferenced_rows(const std::vector<Trace>& traces) {
  std::vector<bool> is_referenced(m_hashes_by_id.size());
  for (const Trace& trace : traces) {
    for (const DependencyId id : trace.get_dependency_ids()) {
      is_referenced.at(id) = true;
    }
  }
  bool has_deleted = false;
  SQLite::Statement statement(m_database, "DELETE FROM dependency WHERE id = ?");
  for (DependencyId id = 0; id < m_hashes_by_id.size(); ++id) {
    if (m_hashes_by_id[id] != 0 && !is_referenced[id]) {
      execute_statement(statement, {std::int64_t{id}});
      has_deleted = true;
    }
  }
  if (has_deleted) {
    m_database.exec("DELETE FROM path WHERE id NOT IN (SELECT path_id FROM dependency)");
  }
  return has_deleted;
}

void DependencyTable::index_dependency(DependencyId id, Hash hash) {
  m_hashes_by_id.resize(std::max(m_hashes_by_id.size(), std::size_t{id} + 1));
  m_hashes_by_id[id] = hash;
  m_ids_by_hash[hash] = id;
}

std::int64_t DependencyTable::store_path(const std::string& path) {
  if (!m_path_ids.contains(path)) {
    execute_statement(m_database, "INSERT INTO path (name) VALUES (?)", {path});
    m_path_ids[path] = m_database.getLastInsertRowid();
  }
  return m_path_ids[path];
}

} // namespace td::map
