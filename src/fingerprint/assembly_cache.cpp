#include "td/fingerprint/assembly_cache.hpp"

#include "deps_file.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"

namespace td::fingerprint {

AssemblyCache::AssemblyCache(Checkout checkout) : m_checkout(std::move(checkout)) {}

AssemblyCache::~AssemblyCache() = default;

Hash AssemblyCache::hash_file(const fs::path& path) {
  std::error_code ignored; // A file that cannot be examined cannot be mapped either, and that is reported.
  const fs::file_time_type time = fs::last_write_time(path, ignored);
  const std::uintmax_t size = fs::file_size(path, ignored);
  CachedFileHash& cached = m_files[path.native()];
  if (cached.hash == 0 || cached.time != time || cached.size != size) {
    cached = {time, size, hash_bytes(MappedFile(path).get_bytes())};
  }
  return cached.hash;
}

AssemblyFingerprint* AssemblyCache::load_assembly(const fs::path& path) {
  const std::string name = path.filename().string();
  if (!m_checkout.assemblies.contains(name)) {
    return nullptr;
  }
  try {
    const auto [entry, is_new] = m_assemblies.try_emplace(Hasher().add(name).add(hash_file(path)).finish());
    if (is_new) {
      entry->second = std::make_unique<AssemblyFingerprint>(read_file(path), name, m_checkout);
    }
    return entry->second.get();
  } catch (const std::exception&) {
    return nullptr; // The caller then hashes it as an ordinary file.
  }
}

const DepsFile& AssemblyCache::load_deps_file(const fs::path& deps_json) {
  std::unique_ptr<DepsFile>& cached = m_deps_files[hash_file(deps_json)];
  if (!cached) {
    cached = std::make_unique<DepsFile>(read_file(deps_json));
  }
  return *cached;
}

} // namespace td::fingerprint
