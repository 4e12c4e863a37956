#pragma once

#include "td/fingerprint/assembly_cache.hpp"

// A keyed file is one that a library loads entirely and then exposes only through lookups by name.
namespace td::fingerprint {

enum class KeyedFormat : std::uint8_t {
  configuration,   // A file of the JSON configuration provider. Keys are separated by ':'.
  asset_files,     // *.staticwebassets.runtime.json, which maps paths below the web root to files.
  asset_endpoints, // *.staticwebassets.endpoints.json, which MapStaticAssets maps to routes.
};

// Returns the format of the keyed file at `path`, which its name determines.
KeyedFormat get_keyed_format(std::string_view path);

struct KeyedEntry {
  std::string key; // Need not be unique.
  Hash checksum = 0;
};

struct KeyedContent {
  std::vector<KeyedEntry> entries;
  Hasher load_hasher; // Covers all that may prevent loading or affect a lookup, other than its own entry.
  std::vector<fs::path> required_directories; // Loading fails if one is missing.
  Hash import_map_checksum = k_absent;
  bool has_secret = false; // True if a key or a value looks like a secret.
};

// Computes the checksums of the keyed kinds. A lookup covers every key that may equal its name in any letter
// case.
class KeyedFile {
public:
  // `root` is the checkout directory.
  KeyedFile(KeyedFormat format, std::string_view bytes, const fs::path& root);

  // Returns false if the library may reject the file. Each checksum then covers all its bytes.
  bool is_parsed() const { return !m_unparsed_checksum; }
  bool has_secret() const { return m_content.has_secret; }
  // Returns true if there is an entry at or below `name`.
  bool contains(std::string_view name) const;
  // `kind` must be a keyed kind. The name of an asset has no empty segments.
  Hash compute_checksum(DependencyKind kind, std::string_view name) const;

private:
  bool has_key_prefix(std::string_view prefix) const;
  Hash hash_entries(std::string_view name) const;
  Hash hash_children(std::string_view prefix) const;
  Hash hash_section(std::string_view name) const;

  KeyedFormat m_format;
  KeyedContent m_content;
  // Maps each folded key to the indexes of its entries, in ascending order.
  std::multimap<std::string, std::size_t> m_entry_indexes;
  std::optional<Hash> m_unparsed_checksum;
};

// Returns the regular file at `path`, which `cache` parses once. Throws Error if it is unreadable.
const KeyedFile& load_keyed_file(AssemblyCache& cache, const fs::path& path);

// Returns the segments of the URL or web root path `path` that are not empty.
std::vector<std::string> split_asset_path(std::string_view path);

} // namespace td::fingerprint
