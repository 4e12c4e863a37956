#pragma once

#include "td/assembly/metadata.hpp"

#include <map>
#include <optional>
#include <vector>

namespace td::assembly {

// A portable PDB, which maps an assembly to its source files. The bytes of `file` must outlive the instance.
class Pdb {
public:
  struct Document {
    std::string path; // The path that the compiler recorded.
    Bytes checksum;   // Its length identifies the algorithm.
  };

  struct SourceLocation {
    std::size_t document; // An index into the result of read_documents().
    std::uint32_t line;
  };

  // The source range of the IL from `offset` to the next point.
  struct SequencePoint {
    std::uint32_t offset = 0;
    std::uint32_t document = 0;   // An index into the result of read_documents().
    std::uint32_t start_line = 0; // 0 for a hidden point, whose IL belongs to no statement.
    std::uint32_t end_line = 0;

    bool is_hidden() const { return start_line == 0; }
  };

  explicit Pdb(Bytes file) : m_metadata(file) {}

  std::vector<Document> read_documents() const;
  // Returns the first source line of `method`, or nullopt if it has no visible sequence point.
  std::optional<SourceLocation> find_source_location(Token method) const;
  // Returns the sequence points of `method`, by ascending offset.
  std::vector<SequencePoint> read_sequence_points(Token method) const;
  // Returns the encoded IL offsets, lines and columns of `method`.
  Bytes get_sequence_points(Token method) const;
  // Returns the options that the compiler recorded, by name; empty if it recorded none.
  std::map<std::string, std::string> read_compilation_options() const;

private:
  Metadata m_metadata;
};

// Decompresses `embedded`, the result of Image::get_embedded_pdb(). Throws Error if it is malformed.
std::string inflate_pdb(Bytes embedded);

} // namespace td::assembly
