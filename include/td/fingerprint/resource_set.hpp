#pragma once

#include "td/fingerprint/assembly_cache.hpp"

namespace td::fingerprint {

// A .resources file, which the build compiles from a .resx file and ResourceManager reads by key.
class ResourceSet {
public:
  // Throws Error unless `bytes` are well-formed, have version 2 of the format, and name the runtime's default
  // reader and set.
  explicit ResourceSet(std::string_view bytes);

  // Returns the offset of the data section, by which the trace log identifies the file.
  std::uint32_t get_data_offset() const { return m_data_offset; }
  // Returns the checksum of the entry `key`, or k_absent. An empty `key` denotes the header.
  Hash compute_checksum(std::string_view key) const;

private:
  Hash m_header_checksum = 0;
  std::uint32_t m_data_offset = 0;
  std::map<std::string, Hash, std::less<>> m_entry_checksums;
};

// Returns the manifest resource `name` of `assembly`, which `cache` owns. Returns null if there is no such
// resource, or if ResourceSet rejects it.
const ResourceSet* load_resource_set(AssemblyCache& cache, const AssemblyFingerprint& assembly,
                                     const std::string& name);

} // namespace td::fingerprint
