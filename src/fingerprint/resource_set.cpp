// A .resources file has a header, the sorted hashes of the keys, the offset of each key, the keys in UTF-16
// with the offsets of their values, and the values. The runtime finds a key by a binary search of the hashes,
// so one wrong hash can hide another key. The parser therefore checks every entry.

#include "td/fingerprint/resource_set.hpp"

#include "td/base/error.hpp"
#include "td/base/varint.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"

#include <boost/locale/encoding_utf.hpp>

#include <limits>
#include <utility>

namespace td::fingerprint {

namespace {

using assembly::Cursor;

constexpr std::uint32_t k_resources_magic_number = 0xBEEFCACE;
constexpr std::uint32_t k_string_type_code = 1;

struct ResourceSetCache {
  std::map<std::pair<const AssemblyFingerprint*, std::string>, std::optional<ResourceSet>> sets;
};

void require_format(bool condition, const char* expectation) {
  if (!condition) {
    throw Error(std::string("unsupported .resources file: expected ") + expectation);
  }
}

// Reads a 7-bit encoded integer. BinaryReader rejects some that have five bytes.
std::uint32_t read_encoded_integer(Cursor& cursor) {
  Bytes prefix = cursor.get_remaining().substr(0, 4);
  const std::size_t prefix_size = prefix.size();
  const std::uint32_t number = read_varint(prefix);
  cursor.read_bytes(prefix_size - prefix.size());
  return number;
}

Bytes read_prefixed_bytes(Cursor& cursor) {
  return cursor.read_bytes(read_encoded_integer(cursor));
}

// Returns true if `qualified_name`, which may include an assembly name, denotes the runtime's `type_name`.
bool is_runtime_type(std::string_view qualified_name, const std::string& type_name) {
  return qualified_name == type_name || qualified_name.starts_with(type_name + ", mscorlib");
}

// Reads the entry at `cursor` in the name section, whose key must have `expected_hash`. Returns its key.
std::string read_resource_key(Cursor& cursor, std::int32_t expected_hash) {
  std::u16string key;
  std::uint32_t hash = 5381;
  for (Cursor units(read_prefixed_bytes(cursor)); !units.is_at_end();) {
    key += units.read<char16_t>();
    hash = (hash * 33) ^ key.back();
  }
  require_format(static_cast<std::int32_t>(hash) == expected_hash, "the hash of each key");
  try {
    return boost::locale::conv::utf_to_utf<char>(key, boost::locale::conv::stop);
  } catch (const boost::locale::conv::conversion_error&) {
    throw Error("unsupported .resources file: a key is not valid UTF-16");
  }
}

std::optional<ResourceSet> parse_manifest_resource(const AssemblyFingerprint& assembly,
                                                   std::string_view name) {
  std::vector<Token> rows;
  for (const Token row : assembly.get_metadata().get_rows(Table::manifest_resource)) {
    if (assembly.get_metadata().get_string(row, column::resource_name) == name) {
      rows.push_back(row);
    }
  }
  try {
    return rows.size() == 1 ? std::optional(ResourceSet(assembly.get_image().get_resource(rows[0])))
                            : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

} // namespace

ResourceSet::ResourceSet(std::string_view bytes) {
  Cursor header(bytes);
  const auto get_offset = [&] { return bytes.size() - header.get_remaining().size(); };
  require_format(header.read_u32() == k_resources_magic_number && header.read_u32() == 1, "header version 1");
  header.read_u32(); // The size of the two type names.
  require_format(is_runtime_type(read_prefixed_bytes(header), "System.Resources.ResourceReader") &&
                     is_runtime_type(read_prefixed_bytes(header), "System.Resources.RuntimeResourceSet"),
                 "the default reader and set");
  require_format(header.read_u32() == 2, "format version 2");
  m_header_checksum = hash_bytes(bytes.substr(0, get_offset()));

  const std::uint64_t entry_count = header.read_u32();
  for (std::uint32_t type_count = header.read_u32(); type_count > 0; --type_count) {
    read_prefixed_bytes(header);
  }
  header.read_bytes(-get_offset() % 8);
  Cursor hashes(header.read_bytes(entry_count * 4));
  Cursor key_offsets(header.read_bytes(entry_count * 4));
  m_data_offset = header.read_u32();
  const Bytes keys = header.read_bytes(m_data_offset - get_offset());
  const Bytes values = header.get_remaining();

  const Hash file_checksum = hash_bytes(bytes);
  for (std::int32_t previous_hash = std::numeric_limits<std::int32_t>::min(); !hashes.is_at_end();) {
    const auto hash = hashes.read<std::int32_t>();
    require_format(hash >= std::exchange(previous_hash, hash), "sorted hashes");
    Cursor entry(keys, key_offsets.read_u32());
    std::string key = read_resource_key(entry, hash);
    Cursor value(values, entry.read_u32());
    // A value of another type may refer to the type table, so the entire file counts for it.
    const Hash checksum = read_encoded_integer(value) == k_string_type_code
                              ? Hasher().add(read_prefixed_bytes(value)).finish()
                              : file_checksum;
    require_format(m_entry_checksums.emplace(std::move(key), checksum).second, "distinct keys");
  }
}

Hash ResourceSet::compute_checksum(std::string_view key) const {
  const auto entry = m_entry_checksums.find(key);
  return key.empty() ? m_header_checksum : entry == m_entry_checksums.end() ? k_absent : entry->second;
}

const ResourceSet* load_resource_set(AssemblyCache& cache, const AssemblyFingerprint& assembly,
                                     const std::string& name) {
  const auto [entry, is_new] = cache.get_extension<ResourceSetCache>().sets.try_emplace({&assembly, name});
  std::optional<ResourceSet>& set = entry->second;
  if (is_new) {
    set = parse_manifest_resource(assembly, name);
  }
  return set ? &*set : nullptr;
}

} // namespace td::fingerprint
