#include "td/fingerprint/keyed_file.hpp"

#include "keyed_formats.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace td::fingerprint {

namespace {

struct KeyedFileCache {
  std::map<std::pair<KeyedFormat, Hash>, KeyedFile> files;
};

char get_separator(KeyedFormat format) {
  return format == KeyedFormat::configuration ? ':' : '/';
}

std::string_view get_segment(std::string_view key, char separator, std::ptrdiff_t index) {
  for (; index > 0; --index) {
    key.remove_prefix(key.find(separator) + 1);
  }
  return key.substr(0, key.find(separator));
}

} // namespace

KeyedFormat get_keyed_format(std::string_view path) {
  return path.ends_with(".staticwebassets.runtime.json")     ? KeyedFormat::asset_files
         : path.ends_with(".staticwebassets.endpoints.json") ? KeyedFormat::asset_endpoints
                                                             : KeyedFormat::configuration;
}

std::vector<std::string> split_asset_path(std::string_view path) {
  return split(replace_all(path, "\\", "/"), '/');
}

std::string fold_key(std::string_view key) {
  std::string folded;
  bool is_caseless = false;
  for (const char character : to_lower(key)) {
    const auto byte = static_cast<std::uint8_t>(character);
    if (byte >= 0xC0) {
      is_caseless = byte >= 0xE3 && byte <= 0xE9; // U+3000 to U+9FFF: kana and CJK ideographs.
    }
    if (byte < 0x80 || is_caseless) {
      folded += character;
    } else if (byte >= 0xC0) {
      folded += '\xFF';
    }
  }
  return folded;
}

void add_colliding_keys(const std::vector<KeyedEntry>& entries, Hasher& hasher) {
  std::map<std::string, std::vector<const KeyedEntry*>> groups;
  for (const KeyedEntry& entry : entries) {
    groups[fold_key(entry.key)].push_back(&entry);
  }
  for (const auto& [folded_key, group] : groups) {
    if (group.size() > 1) {
      for (const KeyedEntry* entry : group) {
        hasher.add(entry->key).add(entry->checksum);
      }
    }
  }
}

KeyedFile::KeyedFile(KeyedFormat format, std::string_view bytes, const fs::path& root) : m_format(format) {
  // The length prefix makes the checksum of an empty file differ from that of a file that loads.
  const auto hash_unparsed = [&] { return Hasher().add(bytes).finish(); };
  try {
    m_content = format == KeyedFormat::configuration ? parse_configuration(bytes)
                : format == KeyedFormat::asset_files ? parse_asset_files(bytes, root)
                                                     : parse_asset_endpoints(bytes, root);
  } catch (const Error&) {
    m_unparsed_checksum = hash_unparsed();
  } catch (const nlohmann::json::exception&) {
    m_unparsed_checksum = hash_unparsed();
  }
  for (std::size_t index = 0; index < m_content.entries.size(); ++index) {
    m_entry_indexes.emplace(fold_key(m_content.entries[index].key), index);
  }
}

bool KeyedFile::contains(std::string_view name) const {
  return m_entry_indexes.contains(fold_key(name)) ||
         has_key_prefix(name.empty() ? "" : std::string(name) + get_separator(m_format));
}

bool KeyedFile::has_key_prefix(std::string_view prefix) const {
  const std::string folded_prefix = fold_key(prefix);
  const auto first = m_entry_indexes.lower_bound(folded_prefix);
  return first != m_entry_indexes.end() && first->first.starts_with(folded_prefix);
}

Hash KeyedFile::hash_entries(std::string_view name) const {
  Hash checksum = k_absent;
  for (auto [match, end] = m_entry_indexes.equal_range(fold_key(name)); match != end; ++match) {
    const KeyedEntry& entry = m_content.entries[match->second];
    checksum = Hasher().add(checksum).add(entry.key).add(entry.checksum).finish();
  }
  return checksum;
}

// The order counts, because it determines which letter case a provider reports for a repeated name.
Hash KeyedFile::hash_children(std::string_view prefix) const {
  const char separator = get_separator(m_format);
  const std::string folded_prefix = fold_key(prefix);
  const std::ptrdiff_t depth = std::ranges::count(prefix, separator);
  std::vector<std::size_t> indexes;
  for (auto match = m_entry_indexes.lower_bound(folded_prefix);
       match != m_entry_indexes.end() && match->first.starts_with(folded_prefix); ++match) {
    indexes.push_back(match->second);
  }
  std::ranges::sort(indexes);
  std::set<std::string_view> children;
  Hasher hasher;
  for (const std::size_t index : indexes) {
    const KeyedEntry& entry = m_content.entries[index];
    const std::string_view child = get_segment(entry.key, separator, depth);
    // The parents count too, because those of two keys may have been folded although they differ.
    const std::string_view path(entry.key.data(), child.data() + child.size());
    if (children.insert(path).second) {
      hasher.add(path);
    }
    // A directory listing also returns the file of each asset.
    if (m_format == KeyedFormat::asset_files && path.size() == entry.key.size()) {
      hasher.add(entry.checksum);
    }
  }
  return children.empty() ? k_absent : hasher.finish();
}

Hash KeyedFile::hash_section(std::string_view name) const {
  // The log does not distinguish the root from a section whose name is empty.
  return hash_children(std::string(name) + get_separator(m_format)) + (name.empty() ? hash_children("") : 0);
}

Hash KeyedFile::compute_checksum(DependencyKind kind, std::string_view name) const {
  if (m_unparsed_checksum) {
    return *m_unparsed_checksum;
  }
  switch (kind) {
  case DependencyKind::file_entry:
    return hash_entries(name);
  case DependencyKind::file_section:
    return hash_section(name);
  case DependencyKind::section_presence: {
    // A section that folding alone makes equal to `name` must not hide that this one became empty.
    const bool is_ambiguous =
        fold_key(name).find('\xFF') != std::string::npos || (name.empty() && has_key_prefix(":"));
    const Hash children = hash_section(name);
    return children == k_absent || is_ambiguous ? children : k_is_directory;
  }
  case DependencyKind::import_map:
    return m_content.import_map_checksum;
  default: {
    Hasher hasher = m_content.load_hasher;
    for (const fs::path& directory : m_content.required_directories) {
      if (std::error_code ignored; !fs::is_directory(directory, ignored)) {
        hasher.add(directory.native());
      }
    }
    return hasher.finish();
  }
  }
}

const KeyedFile& load_keyed_file(AssemblyCache& cache, const fs::path& path) {
  auto& files = cache.get_extension<KeyedFileCache>().files;
  const std::pair key(get_keyed_format(path.native()), cache.hash_file(path));
  const auto found = files.find(key);
  return found != files.end()
             ? found->second
             : files.try_emplace(key, key.first, read_file(path), cache.get_checkout().root).first->second;
}

} // namespace td::fingerprint
