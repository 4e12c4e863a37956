#pragma once

#include "td/assembly/metadata.hpp"

#include <vector>

namespace td::assembly {

// A .NET assembly as a PE file (ECMA-335 II.25). The bytes of `file` must outlive the instance.
class Image {
public:
  explicit Image(Bytes file);

  const Metadata& get_metadata() const { return m_metadata; }
  // Returns the bytes from the relative virtual address `address` to the end of its section.
  Bytes get_bytes_at(std::uint32_t address) const;
  // Returns the content of `manifest_resource`, which is empty for a linked resource.
  Bytes get_resource(Token manifest_resource) const;
  Token get_entry_point() const { return Token(Cursor(m_cli_header, 20).read_u32()); }

  // Returns the compressed embedded portable PDB, which is empty if there is none.
  Bytes get_embedded_pdb() const;

private:
  struct Section {
    std::uint32_t address;
    Bytes bytes;
  };

  // Parses the PE headers, and returns the CLI header.
  Bytes read_headers();
  // Returns the range that the address and size at `offset` in `header` describe.
  Bytes get_data_directory(Bytes header, std::size_t offset) const;

  Bytes m_file;
  Bytes m_directories;
  std::vector<Section> m_sections;
  Bytes m_cli_header;
  Metadata m_metadata;
};

} // namespace td::assembly
