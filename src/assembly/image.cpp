#include "td/assembly/image.hpp"

namespace td::assembly {

namespace {

constexpr std::size_t k_debug_directory = std::size_t{6} * 8;
constexpr std::size_t k_cli_directory = std::size_t{14} * 8;
constexpr std::uint32_t k_embedded_pdb = 17;

} // namespace

Image::Image(Bytes file)
    : m_file(file), m_cli_header(read_headers()), m_metadata(get_data_directory(m_cli_header, 8)) {}

Bytes Image::read_headers() {
  Cursor headers(m_file, Cursor(m_file, 0x3C).read_u32());
  if (headers.read_bytes(4) != Bytes("PE\0\0", 4)) {
    throw_malformed("the PE signature is missing");
  }
  const Bytes coff = headers.read_bytes(20);
  const Bytes optional = headers.read_bytes(Cursor(coff, 16).read_u16());
  m_directories = slice_bytes(optional, Cursor(optional).read_u16() == 0x20B ? 112 : 96);
  for (unsigned count = Cursor(coff, 2).read_u16(); count > 0; --count) {
    Cursor section(headers.read_bytes(40), 12);
    const std::uint32_t address = section.read_u32();
    const std::uint32_t size = section.read_u32();
    m_sections.push_back({address, slice_bytes(m_file, section.read_u32(), size)});
  }
  return get_data_directory(m_directories, k_cli_directory);
}

Bytes Image::get_bytes_at(std::uint32_t address) const {
  for (const Section& section : m_sections) {
    if (address >= section.address && address - section.address < section.bytes.size()) {
      return section.bytes.substr(address - section.address);
    }
  }
  throw_malformed("a relative virtual address is outside all sections");
}

Bytes Image::get_data_directory(Bytes header, std::size_t offset) const {
  Cursor entry(header, offset);
  const std::uint32_t address = entry.read_u32();
  return address == 0 ? Bytes() : slice_bytes(get_bytes_at(address), 0, entry.read_u32());
}

Bytes Image::get_resource(Token manifest_resource) const {
  if (m_metadata.get_token(manifest_resource, column::resource_implementation)) {
    return {}; // A linked resource is stored in another file.
  }
  Cursor cursor(get_data_directory(m_cli_header, 24),
                m_metadata.get_number(manifest_resource, column::resource_offset));
  return cursor.read_bytes(cursor.read_u32());
}

Bytes Image::get_embedded_pdb() const {
  for (Cursor entries(get_data_directory(m_directories, k_debug_directory)); !entries.is_at_end();) {
    Cursor entry(entries.read_bytes(28), 12);
    if (entry.read_u32() == k_embedded_pdb) {
      const std::uint32_t size = entry.read_u32();
      return slice_bytes(get_bytes_at(entry.read_u32()), 0, size);
    }
  }
  return {};
}

} // namespace td::assembly
