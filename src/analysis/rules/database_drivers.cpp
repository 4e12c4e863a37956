#include "library_rule.hpp"
#include "td/model/framework_traits.hpp"

namespace td::analysis {

namespace {

// The file name prefixes of the clients of databases and message brokers.
constexpr std::string_view k_database_drivers[] = {"Cassandra.",
                                                   "FirebirdSql.",
                                                   "Microsoft.Data.SqlClient.",
                                                   "MongoDB.Driver.",
                                                   "MySql.Data.",
                                                   "MySqlConnector.",
                                                   "Neo4j.Driver.",
                                                   "Npgsql.",
                                                   "Oracle.ManagedDataAccess.",
                                                   "Pipelines.Sockets.Unofficial.",
                                                   "RabbitMQ.Client.",
                                                   "StackExchange.Redis.",
                                                   "System.Data.SqlClient."};

constexpr std::string_view k_command_suffixes[] = {"Batch",       "BulkCopy", "Command",
                                                   "DataAdapter", "Exporter", "Importer"};

// Returns true if `name`, which is that of a file or a type, belongs to a driver.
bool is_driver(std::string_view name) {
  return has_any_prefix(k_database_drivers, name) || name.starts_with("Microsoft.Data.Sqlite.") ||
         name.starts_with("SQLitePCLRaw.");
}

class DatabaseDriverRule final : public LibraryRule {
public:
  // Despite its name, this driver is not a part of the runtime.
  std::vector<trace_log::ModuleRoleRule> get_module_roles() const override {
    return {{"System.Data.SqlClient.", trace_log::ModuleRole::library}};
  }

  bool is_third_party_server_client(std::string_view file_name) const override {
    return has_any_prefix(k_database_drivers, file_name);
  }

  // These run SQL that may concern any table. A driver's namespace is its file name.
  TypeUsage classify_type(std::string_view type_name) const override {
    const bool is_command = has_any_suffix(k_command_suffixes, type_name) &&
                            (type_name.starts_with("System.Data.") || is_driver(type_name));
    return is_command ? TypeUsage::entire_model : TypeUsage::unknown;
  }

  TypeUsage classify_member(std::string_view type_name, std::string_view member_name) const override {
    return type_name.ends_with("Connection") &&
                   (member_name.starts_with("GetSchema") || member_name == "BackupDatabase")
               ? TypeUsage::entire_model
               : TypeUsage::unknown;
  }

  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return usage == TypeUsage::entire_model && is_driver(file_name);
  }
};

} // namespace

const LibraryRule& get_database_driver_rule() {
  static const DatabaseDriverRule k_rule;
  return k_rule;
}

} // namespace td::analysis
