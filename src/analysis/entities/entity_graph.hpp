#pragma once

#include "td/model/startup.hpp"

namespace td::analysis {

struct EntityNode {
  // The identifiers in its display name and in the name of its CLR type.
  std::set<std::string> type_names;
  // Those and the identifiers in the descriptions of its properties, which include their types.
  std::set<std::string> member_type_names;
  std::set<std::string> table_names; // Results of fold_name.
  std::set<std::string> principals;
  std::set<std::string> relatives; // Its base type and its owner.
  Hash checksum = 0;
  Hash foreign_key_checksum = 0;
  bool has_seed_data = false;
  // It is mapped to a view, a query, a function, a stored procedure or several tables.
  bool may_read_any_table = false;
};

// The entity types of all models of a process. Those with the same display name are merged.
struct EntityGraph {
  std::map<std::string, EntityNode, std::less<>> entities;
  // Covers what may affect any entity type.
  Hash model_checksum = 0;
  bool has_functions = false; // A method is mapped to a function, which any query may call.

  // Adds the model whose DebugView.LongView is `description`. Throws Error if that is incomplete.
  void add_model(std::string_view description);

  // Returns the checksum of all that may affect a user of each entity type:
  // - the type, its hierarchy, its owner and owned types, and the types that share its table;
  // - their principals, whose keys, conversions and rows they refer to;
  // - the foreign keys and the seed data of their dependents, which decide whether a row can be deleted.
  StartupResult::Checksums compute_checksums() const;
};

} // namespace td::analysis
