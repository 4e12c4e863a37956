#pragma once

#include "td/assembly/tables.hpp"

#include <vector>

namespace td::assembly {

// The type of a column, which determines its width (ECMA-335 II.24.2.6).
struct ColumnType {
  enum class Kind : std::uint8_t { u16, u32, string, guid, blob, index };

  Kind kind;
  // For an index, lists the tables that it can refer to, in tag order.
  std::vector<Table> targets;
  unsigned tag_bits = 0;
};

// Returns the column types of `table`, or an empty list if td does not support that table.
const std::vector<ColumnType>& get_column_types(Table table);

} // namespace td::assembly
