#pragma once

#include "td/assembly/cursor.hpp"
#include "td/assembly/tables.hpp"

#include <array>

namespace td::assembly {

// A range of consecutive rows in one table.
struct Rows {
  struct Iterator {
    Token token;

    Token operator*() const { return token; }
    void operator++() { ++token.value; }
    bool operator==(const Iterator&) const = default;
  };

  Token first;
  std::uint32_t count = 0;

  Iterator begin() const { return {first}; }
  Iterator end() const { return {Token(first.value + count)}; }
  bool empty() const { return count == 0; }
};

// The tables and heaps of an assembly or a portable PDB (ECMA-335 II.24), decoded on demand from bytes
// that must outlive it. Every read is checked, and throws Error if the bytes are malformed.
class Metadata {
public:
  explicit Metadata(Bytes bytes);

  Rows get_rows(Table table) const { return {Token(table, 1), get_layout(table).row_count}; }

  // Returns the two or four bytes that store `column` of `row`.
  Bytes get_cell(Token row, Column column) const;
  std::uint32_t get_number(Token row, Column column) const;
  // These two functions return the heap entry that `column` of `row` refers to.
  std::string_view get_string(Token row, Column column) const;
  Bytes get_blob(Token row, Column column) const { return get_blob_at(get_number(row, column)); }
  // Returns the row that the simple or coded index in `column` of `row` refers to.
  Token get_token(Token row, Column column) const;
  // Returns the rows in the list `column` of `row`, such as the methods of a type.
  Rows get_list(Token row, Column column) const;
  // Returns the row whose list `column` contains `member`.
  Token find_owner(Token member, Column column) const;
  // Returns the rows whose sorted `column` refers to `key`, such as the attributes of a method.
  Rows find_rows(Column column, Token key) const;

  Bytes get_blob_at(std::uint32_t offset) const {
    return offset == 0 ? Bytes() : Cursor(m_blobs, offset).read_blob();
  }
  // Returns the string literal `token` as UTF-16 bytes.
  Bytes get_user_string(Token token) const;

private:
  struct Layout {
    const char* data = nullptr;
    std::uint32_t row_count = 0;
    std::uint8_t row_size = 0;
    std::array<std::uint8_t, 8> offsets{}; // The offset of each column, followed by the row size.
  };

  const Layout& get_layout(Table table) const { return m_tables[static_cast<std::size_t>(table) % 64]; }
  void read_tables(Bytes stream, Bytes pdb_stream);
  // Returns the number of the first row whose sorted `column` is at least `value`.
  std::uint32_t find_lower_bound(Column column, std::uint64_t value) const;

  std::array<Layout, 64> m_tables;
  Bytes m_strings;
  Bytes m_blobs;
  Bytes m_user_strings;
};

} // namespace td::assembly
