#pragma once

#include "td/fingerprint/checkout.hpp"

#include <memory>
#include <typeindex>
#include <unordered_map>

namespace td::fingerprint {

class AssemblyFingerprint;
class DepsFile;

// Parses each distinct file once, even if several output directories contain a copy. Not thread-safe.
class AssemblyCache {
public:
  explicit AssemblyCache(Checkout checkout);
  ~AssemblyCache();

  const Checkout& get_checkout() const { return m_checkout; }
  // Returns the hash of the content of the regular file `path`. Reads the file again if its time or size
  // changed.
  Hash hash_file(const fs::path& path);
  // Returns null unless `path` is a readable first-party assembly.
  AssemblyFingerprint* load_assembly(const fs::path& path);
  const DepsFile& load_deps_file(const fs::path& deps_json);

  // Returns this cache's instance of `Extension`, which is default-constructed on first use. A higher module
  // stores results in it that point into the cached assemblies.
  template <typename Extension>
  Extension& get_extension() {
    std::shared_ptr<void>& extension = m_extensions[typeid(Extension)];
    if (!extension) {
      extension = std::make_shared<Extension>();
    }
    return *static_cast<Extension*>(extension.get());
  }

private:
  struct CachedFileHash {
    fs::file_time_type time;
    std::uintmax_t size = 0;
    Hash hash = 0;
  };

  Checkout m_checkout;
  std::unordered_map<std::string, CachedFileHash> m_files;
  std::unordered_map<Hash, std::unique_ptr<AssemblyFingerprint>> m_assemblies;
  std::unordered_map<Hash, std::unique_ptr<DepsFile>> m_deps_files;
  std::map<std::type_index, std::shared_ptr<void>> m_extensions;
};

} // namespace td::fingerprint
