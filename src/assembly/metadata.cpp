#include "td/assembly/metadata.hpp"

#include "schema.hpp"

#include <algorithm>

namespace td::assembly {

namespace {

constexpr std::uint32_t k_signature = 0x424A5342; // "BSJB"

using RowCounts = std::array<std::uint32_t, 64>;

void read_row_counts(Cursor& cursor, std::uint64_t present, RowCounts& counts) {
  for (std::size_t table = 0; table < counts.size(); ++table) {
    if ((present >> table & 1) != 0) {
      counts[table] = cursor.read_u32();
      if (counts[table] >= 0xFFFFFF) {
        throw_malformed("a table has too many rows");
      }
    }
  }
}

bool is_wide(const ColumnType& type, std::uint8_t heap_sizes, const RowCounts& counts) {
  switch (type.kind) {
  case ColumnType::Kind::u16:
    return false;
  case ColumnType::Kind::u32:
    return true;
  case ColumnType::Kind::string:
    return (heap_sizes & 1) != 0;
  case ColumnType::Kind::guid:
    return (heap_sizes & 2) != 0;
  case ColumnType::Kind::blob:
    return (heap_sizes & 4) != 0;
  case ColumnType::Kind::index:
    break;
  }
  return std::ranges::any_of(type.targets, [&](Table target) {
    return counts[static_cast<std::size_t>(target)] >= 1U << (16 - type.tag_bits);
  });
}

} // namespace

Metadata::Metadata(Bytes bytes) {
  Cursor root(bytes);
  if (root.read_u32() != k_signature) {
    throw_malformed("the metadata signature is missing");
  }
  root.read_bytes(8);
  root.read_bytes(root.read_u32()); // The runtime's version.
  root.read_bytes(2);
  Bytes tables;
  Bytes pdb;
  for (unsigned stream_count = root.read_u16(); stream_count > 0; --stream_count) {
    const std::uint32_t offset = root.read_u32();
    const Bytes stream = slice_bytes(bytes, offset, root.read_u32());
    const Bytes name = root.read_c_string();
    root.read_bytes(3 - name.size() % 4);
    if (name == "#~") {
      tables = stream;
    } else if (name == "#Strings") {
      m_strings = stream;
    } else if (name == "#Blob") {
      m_blobs = stream;
    } else if (name == "#US") {
      m_user_strings = stream;
    } else if (name == "#Pdb") {
      pdb = stream;
    }
  }
  read_tables(tables, pdb);
}

void Metadata::read_tables(Bytes stream, Bytes pdb_stream) {
  Cursor cursor(stream, 6);
  const std::uint8_t heap_sizes = cursor.read_u8();
  cursor.read_bytes(1);
  const auto present = cursor.read<std::uint64_t>();
  cursor.read_bytes(8);
  RowCounts local_counts{};
  read_row_counts(cursor, present, local_counts);

  // The indexes of a PDB also refer to rows of its assembly, whose row counts the #Pdb stream repeats.
  RowCounts all_counts = local_counts;
  if (!pdb_stream.empty()) {
    Cursor pdb(pdb_stream, 24);
    const auto referenced = pdb.read<std::uint64_t>();
    read_row_counts(pdb, referenced, all_counts);
  }

  for (std::size_t table = 0; table < m_tables.size(); ++table) {
    const std::vector<ColumnType>& columns = get_column_types(static_cast<Table>(table));
    if (columns.empty() && local_counts[table] != 0) {
      throw_malformed("an unknown metadata table is present");
    }
    Layout& layout = m_tables[table];
    for (std::size_t column = 0; column < columns.size(); ++column) {
      layout.row_size += is_wide(columns[column], heap_sizes, all_counts) ? 4 : 2;
      layout.offsets.at(column + 1) = layout.row_size;
    }
    layout.row_count = local_counts[table];
    layout.data = cursor.read_bytes(std::uint64_t{layout.row_count} * layout.row_size).data();
  }
}

Bytes Metadata::get_cell(Token row, Column column) const {
  const Layout& table = get_layout(column.table);
  if (row.get_table() != column.table || row.get_row() - 1 >= table.row_count) {
    throw_malformed("a row index is out of range");
  }
  const std::uint8_t offset = table.offsets[column.index];
  return {table.data + std::size_t{row.get_row() - 1} * table.row_size + offset,
          static_cast<std::size_t>(table.offsets[column.index + 1] - offset)};
}

std::uint32_t Metadata::get_number(Token row, Column column) const {
  const Bytes bytes = get_cell(row, column);
  return bytes.size() == 2 ? Cursor(bytes).read_u16() : Cursor(bytes).read_u32();
}

std::string_view Metadata::get_string(Token row, Column column) const {
  return Cursor(m_strings, get_number(row, column)).read_c_string();
}

Token Metadata::get_token(Token row, Column column) const {
  const ColumnType& type = get_column_types(column.table)[column.index];
  const std::uint32_t coded = get_number(row, column);
  const std::uint32_t tag = coded & ((1U << type.tag_bits) - 1);
  if (tag >= type.targets.size()) {
    throw_malformed("a coded index has an invalid tag");
  }
  return {type.targets[tag], coded >> type.tag_bits};
}

Rows Metadata::get_list(Token row, Column column) const {
  const Token first = get_token(row, column);
  const std::uint32_t table_end = get_layout(first.get_table()).row_count + 1;
  const std::uint32_t end = row.get_row() < get_layout(column.table).row_count
                                ? get_number(Token(row.value + 1), column)
                                : table_end;
  if (!first || first.get_row() > end || end > table_end) {
    throw_malformed("a member list has an invalid row range");
  }
  return {first, end - first.get_row()};
}

std::uint32_t Metadata::find_lower_bound(Column column, std::uint64_t value) const {
  std::uint32_t low = 1;
  std::uint32_t high = get_layout(column.table).row_count + 1;
  while (low < high) {
    const std::uint32_t middle = (low + high) / 2;
    if (get_number({column.table, middle}, column) < value) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Token Metadata::find_owner(Token member, Column column) const {
  return {column.table, find_lower_bound(column, member.get_row() + 1) - 1};
}

Rows Metadata::find_rows(Column column, Token key) const {
  const ColumnType& type = get_column_types(column.table)[column.index];
  const auto tag = std::ranges::find(type.targets, key.get_table()) - type.targets.begin();
  const std::uint32_t coded = key.get_row() << type.tag_bits | static_cast<std::uint32_t>(tag);
  Rows found{Token(column.table, find_lower_bound(column, coded))};
  while (found.first.get_row() + found.count <= get_layout(column.table).row_count &&
         get_number(*found.end(), column) == coded) {
    ++found.count;
  }
  return found;
}

Bytes Metadata::get_user_string(Token token) const {
  const Bytes entry = Cursor(m_user_strings, token.get_row()).read_blob();
  // The trailing byte is a flag, not part of the text.
  return entry.substr(0, entry.size() & ~std::size_t{1});
}

} // namespace td::assembly
