#include "dependency_table.hpp"
#include "migration.hpp"
#include "packing.hpp"
#include "rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace td::map {

namespace {

constexpr const char* k_schema =
#include "map_schema.inc"
    ;

constexpr auto k_metadata_lifetime = std::chrono::days(30);
constexpr const char* k_manifest_prefix = "manifest ";

// Returns a hash that identifies the run of `trace`, regardless of when and at which commit it was confirmed.
Hash compute_trace_identity(Trace trace, Hash dependency_hash_sum) {
  trace.confirmed = {};
  trace.head.clear();
  trace.manifest.clear();
  return compute_trace_checksum(trace, dependency_hash_sum);
}

} // namespace

struct Writer::State {
  fs::path file;
  std::unique_ptr<SQLite::Database> database;
  // `dependencies` and `map_checksum` cache the state of the file at `data_version`.
  std::int64_t data_version = 0;
  std::optional<DependencyTable> dependencies;
  Hash map_checksum = 0;

  void run_transaction(const std::function<void()>& operation) {
    translate_errors(file, [&] {
      // The write lock is acquired first, because two processes that both read and then write would deadlock.
      database->exec("BEGIN IMMEDIATE");
      try {
        if (database->execAndGet("PRAGMA schema_version").getInt() == 0) {
          database->exec(k_schema);
        }
        migrate_database(*database, check_format(*database, file));
        refresh_cache();
        operation();
        write_map_checksum(*database, map_checksum);
        database->exec("COMMIT");
      } catch (...) {
        dependencies.reset();
        database->tryExec("ROLLBACK");
        throw;
      }
    });
  }

  void refresh_cache() {
    const std::int64_t current_version = database->execAndGet("PRAGMA data_version").getInt64();
    if (!dependencies || current_version != data_version) {
      dependencies.emplace(*database);
      map_checksum = read_map_checksum(*database);
      data_version = current_version;
    }
  }

  std::int64_t insert_trace(const Trace& trace, const std::vector<DependencyId>& dependency_ids) {
    const Hash checksum = compute_trace_checksum(trace, dependencies->sum_hashes(dependency_ids));
    std::vector<Cell> cells = to_cells(trace);
    cells.insert(cells.end(), {to_cell(checksum), Blob{pack_dependency_ids(dependency_ids)}});
    std::string parameters = "?";
    for (std::size_t count = 1; count < cells.size(); ++count) {
      parameters += ", ?";
    }
    execute_statement(*database,
                      fmt::format("INSERT INTO trace ({}, checksum, dependency_ids) VALUES ({})",
                                  k_trace_columns, parameters),
                      cells);
    map_checksum += checksum;
    return database->getLastInsertRowid();
  }

  void delete_trace(std::int64_t id) {
    SQLite::Statement row(*database, "DELETE FROM trace WHERE id = ? RETURNING checksum");
    row.bind(1, id);
    while (row.executeStep()) {
      map_checksum -= to_hash(row.getColumn(0));
    }
  }

  // Copies the confirmation of `latest` to the trace `id`, unless another process has deleted that trace.
  void confirm_trace(std::int64_t id, const Trace& latest) {
    SQLite::Statement row(*database, format_trace_query("WHERE id = ?"));
    row.bind(1, id);
    if (!row.executeStep()) {
      return;
    }
    Trace trace = read_trace(row);
    const Hash old_checksum = compute_trace_checksum(trace, 0);
    trace.confirmed = latest.confirmed;
    trace.head = latest.head;
    trace.manifest = latest.manifest;
    const Hash difference = compute_trace_checksum(trace, 0) - old_checksum;
    const Hash checksum = read_trace_checksum(row) + difference;
    row.reset();
    execute_statement(
        *database, "UPDATE trace SET confirmed = ?, head = ?, manifest = ?, checksum = ? WHERE id = ?",
        {to_milliseconds(trace.confirmed), trace.head, Blob{trace.manifest}, to_cell(checksum), id});
    map_checksum += difference;
  }

  std::vector<Trace> read_traces() const {
    std::vector<Trace> traces;
    for (SQLite::Statement row(*database, format_trace_query()); row.executeStep();) {
      traces.push_back(read_trace(row));
    }
    sort_traces(traces);
    return traces;
  }

  void store_metadata(const std::map<std::string, std::string>& metadata) const {
    for (const auto& [name, value] : metadata) {
      execute_statement(*database, "INSERT OR REPLACE INTO metadata VALUES (?, ?, ?, ?)",
                        {name, Blob{value}, to_milliseconds(std::chrono::system_clock::now()),
                         to_cell(compute_metadata_checksum(name, value))});
    }
  }

  // `traces` are all that remain in the map.
  void evict_manifests(const std::vector<Trace>& traces) const {
    std::map<std::string, std::size_t> sizes;
    for (SQLite::Statement row(*database, "SELECT name, length(value) FROM metadata"); row.executeStep();) {
      if (const std::string name = row.getColumn(0).getString(); name.starts_with(k_manifest_prefix)) {
        sizes[name] = static_cast<std::size_t>(row.getColumn(1).getInt64());
      }
    }
    const std::set<std::string> retained_names = choose_manifests(traces, sizes);
    for (const auto& [name, size] : sizes) {
      if (!retained_names.contains(name)) {
        execute_statement(*database, "DELETE FROM metadata WHERE name = ?", {name});
      }
    }
  }
};

Writer::Writer(const fs::path& file) : m_state(std::make_unique<State>()) {
  m_state->file = file;
  translate_errors(file, [&] { m_state->database = open_database(file, true); });
  m_state->run_transaction([] {});
}

Writer::~Writer() = default;

std::int64_t Writer::add_trace(const Trace& trace, const std::vector<Dependency>& dependencies,
                               const std::vector<std::int64_t>& superseded_ids) {
  std::int64_t id = 0;
  m_state->run_transaction([&] {
    std::vector<DependencyId> dependency_ids;
    dependency_ids.reserve(dependencies.size());
    for (const Dependency& dependency : dependencies) {
      dependency_ids.push_back(m_state->dependencies->store_dependency(dependency));
    }
    for (const std::int64_t superseded_id : superseded_ids) {
      m_state->delete_trace(superseded_id);
    }
    id = m_state->insert_trace(trace, dependency_ids);
  });
  return id;
}

void Writer::confirm_traces(const std::vector<Trace>& traces) {
  m_state->run_transaction([&] {
    for (const Trace& trace : traces) {
      m_state->confirm_trace(trace.id, trace);
    }
  });
}

void Writer::set_metadata(const std::map<std::string, std::string>& metadata) {
  m_state->run_transaction([&] { m_state->store_metadata(metadata); });
}

std::string Writer::store_manifest(const std::string& manifest) {
  std::string name = k_manifest_prefix + to_hex(hash_bytes(manifest));
  set_metadata({{name, manifest}});
  return name;
}

void Writer::merge_map(const MapContents& other) {
  m_state->run_transaction([&] {
    DependencyTable& dependencies = *m_state->dependencies;
    struct ExistingTrace {
      std::int64_t id;
      Timestamp confirmed;
    };
    std::unordered_map<Hash, ExistingTrace> traces_by_identity;
    for (const Trace& trace : m_state->read_traces()) {
      const Hash identity =
          compute_trace_identity(trace, dependencies.sum_hashes(trace.get_dependency_ids()));
      traces_by_identity[identity] = {trace.id, trace.confirmed};
    }
    std::vector<DependencyId> new_ids(other.dependencies.size());
    for (const Trace& trace : other.traces) {
      std::vector<DependencyId> ids = trace.get_dependency_ids();
      for (DependencyId& id : ids) {
        if (new_ids[id] == 0) {
          new_ids[id] = dependencies.store_dependency(other.dependencies[id]);
        }
        id = new_ids[id];
      }
      const auto existing =
          traces_by_identity.find(compute_trace_identity(trace, dependencies.sum_hashes(ids)));
      if (existing == traces_by_identity.end()) {
        m_state->insert_trace(trace, ids);
      } else if (existing->second.confirmed < trace.confirmed) {
        m_state->confirm_trace(existing->second.id, trace);
      }
    }
    m_state->store_metadata(other.metadata);
  });
}

void Writer::evict_traces(Timestamp now) {
  m_state->run_transaction([&] {
    std::vector<Trace> traces = m_state->read_traces();
    std::vector<std::int64_t> evicted_ids = choose_evictions(traces, now);
    std::ranges::sort(evicted_ids);
    for (const std::int64_t id : evicted_ids) {
      m_state->delete_trace(id);
    }
    std::erase_if(traces,
                  [&](const Trace& trace) { return std::ranges::binary_search(evicted_ids, trace.id); });
    if (m_state->dependencies->delete_unreferenced_rows(traces)) {
      m_state->dependencies.reset();
    }
    m_state->evict_manifests(traces);
    execute_statement(*m_state->database, "DELETE FROM metadata WHERE written < ?",
                      {to_milliseconds(now - k_metadata_lifetime)});
  });
}

} // namespace td::map
