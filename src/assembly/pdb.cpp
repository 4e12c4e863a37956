// Follows the Portable PDB v1.0 format specification in the dotnet/runtime repository.

#include "td/assembly/pdb.hpp"

#include <zlib.h>

namespace td::assembly {

namespace {

constexpr std::uint32_t k_max_pdb_size = 1U << 30;
constexpr std::size_t k_max_path_length = 32768;
constexpr std::int64_t k_max_line_number = 0x1FFFFFFF;

// Reads a compressed signed integer (ECMA-335 II.23.2), whose sign is in the least significant bit.
std::int64_t read_signed_compressed(Cursor& cursor) {
  const std::size_t size_before = cursor.get_remaining().size();
  const std::uint32_t bits = cursor.read_compressed();
  const std::size_t size = size_before - cursor.get_remaining().size();
  const std::int64_t sign_value = size == 1 ? 0x40 : size == 2 ? 0x2000 : 0x10000000;
  return std::int64_t{bits >> 1} - ((bits & 1) != 0 ? sign_value : 0);
}

} // namespace

std::vector<Pdb::Document> Pdb::read_documents() const {
  std::vector<Document> documents;
  for (const Token row : m_metadata.get_rows(Table::document)) {
    Cursor name(m_metadata.get_blob(row, column::document_name));
    const Bytes separator = name.read_bytes(1);
    std::string path;
    while (!name.is_at_end()) {
      path += m_metadata.get_blob_at(name.read_compressed());
      if (!name.is_at_end() && separator[0] != '\0') {
        path += separator;
      }
      if (path.size() > k_max_path_length) {
        throw_malformed("a source path is too long");
      }
    }
    documents.push_back({std::move(path), m_metadata.get_blob(row, column::document_hash)});
  }
  return documents;
}

Bytes Pdb::get_sequence_points(Token method) const {
  Cursor points(m_metadata.get_blob(Token(Table::method_debug_information, method.get_row()),
                                    column::debug_sequence_points));
  if (!points.is_at_end()) {
    points.read_compressed(); // The row of the local signature, which any edit may shift.
  }
  return points.get_remaining();
}

std::vector<Pdb::SequencePoint> Pdb::read_sequence_points(Token method) const {
  std::vector<SequencePoint> points;
  Cursor blob(get_sequence_points(method));
  if (blob.is_at_end()) {
    return points;
  }
  std::uint32_t document =
      m_metadata.get_number(Token(Table::method_debug_information, method.get_row()), column::debug_document);
  document = document == 0 ? blob.read_compressed() : document;
  std::uint32_t offset = 0;
  std::int64_t line = 0; // That of the last visible point.
  while (!blob.is_at_end()) {
    const std::uint32_t offset_delta = blob.read_compressed();
    if (offset_delta == 0 && !points.empty()) {
      document = blob.read_compressed();
      continue;
    }
    if (document - 1 >= m_metadata.get_rows(Table::document).count) {
      throw_malformed("a sequence point has an invalid document index");
    }
    SequencePoint& point = points.emplace_back(SequencePoint{offset += offset_delta, document - 1});
    const std::uint32_t line_delta = blob.read_compressed();
    const std::uint32_t column_delta = blob.read_compressed();
    if (line_delta != 0 || column_delta != 0) { // A point with no extent is hidden.
      line += line == 0 ? std::int64_t{blob.read_compressed()} : read_signed_compressed(blob);
      blob.read_compressed(); // The column.
      if (line < 1 || line + line_delta > k_max_line_number) {
        throw_malformed("a sequence point has an invalid line number");
      }
      point.start_line = static_cast<std::uint32_t>(line);
      point.end_line = point.start_line + line_delta;
    }
  }
  return points;
}

std::optional<Pdb::SourceLocation> Pdb::find_source_location(Token method) const {
  for (const SequencePoint& point : read_sequence_points(method)) {
    if (!point.is_hidden()) {
      return SourceLocation{point.document, point.start_line};
    }
  }
  return std::nullopt;
}

std::map<std::string, std::string> Pdb::read_compilation_options() const {
  constexpr Column k_parent{Table::custom_debug_information, 0};
  constexpr Column k_value{Table::custom_debug_information, 2};
  // The record belongs to the module. It is a list of null-terminated names and values, and starts with
  // k_first_name.
  constexpr Bytes k_first_name("version\0", 8);
  std::map<std::string, std::string> options;
  for (const Token row : m_metadata.find_rows(k_parent, Token(Table::module, 1))) {
    Bytes value = m_metadata.get_blob(row, k_value);
    const auto read_string = [&value] {
      const Bytes text = value.substr(0, value.find('\0'));
      value.remove_prefix(std::min(text.size() + 1, value.size()));
      return std::string(text);
    };
    if (value.starts_with(k_first_name)) {
      while (!value.empty()) {
        const std::string name = read_string();
        options[name] = read_string();
      }
    }
  }
  return options;
}

std::string inflate_pdb(Bytes embedded) {
  Cursor cursor(embedded, 4);
  const std::uint32_t size = cursor.read_u32();
  // Deflate cannot shrink data by more than 1032 to 1.
  if (size > k_max_pdb_size || size / 1032 > embedded.size()) {
    throw_malformed("the embedded PDB is too large");
  }
  std::string file(size, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(cursor.get_remaining().data()));
  stream.avail_in = static_cast<uInt>(cursor.get_remaining().size());
  stream.next_out = reinterpret_cast<Bytef*>(file.data());
  stream.avail_out = size;
  const bool is_complete =
      inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!is_complete) {
    throw_malformed("the embedded PDB cannot be decompressed");
  }
  return file;
}

} // namespace td::assembly
