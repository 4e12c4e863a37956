// Replaces the dependency on an entire file by dependencies on the entries that were looked up, wherever a
// library rule shows that nothing else of the file was observed.

#include "dependency_passes.hpp"
#include "rules/library_rule.hpp"
#include "td/base/secrets.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/keyed_file.hpp"
#include "td/fingerprint/variables.hpp"

#include <algorithm>

namespace td::analysis {

using fingerprint::KeyedFile;

namespace {

using Lookups = decltype(KeyedReads::lookups);

// Bounds the size of a trace.
constexpr std::size_t k_max_lookup_count = 2000;

bool is_storable_name(std::string_view name, const DependencyCollector& collector) {
  return std::ranges::none_of(name, [](unsigned char character) { return character < ' '; }) &&
         !is_secret_value(name) &&
         !fingerprint::contains_secret(collector.get_checkout(), name, collector.has_read_secret);
}

// Returns a lookup that covers `kind` and `path`. It ends at the first segment that `manifest` does not have,
// so that the identifiers and tokens in a request's path are not stored.
Lookups::value_type shorten_asset_lookup(DependencyKind kind, std::string_view path,
                                         const KeyedFile& manifest, const DependencyCollector& collector) {
  const std::vector<std::string> segments = fingerprint::split_asset_path(path);
  std::string parent;
  for (const std::string& segment : segments) {
    std::string name = parent.empty() ? segment : parent + '/' + segment;
    if (!manifest.contains(name)) {
      if (!is_storable_name(segment, collector) ||
          fingerprint::may_reveal_secret(collector.get_checkout(), segment, collector.has_read_secret)) {
        return {DependencyKind::file_section, parent};
      }
      return {&segment == &segments.back() ? kind : DependencyKind::file_section, name};
    }
    parent = std::move(name);
  }
  return {kind, parent};
}

// A checksum of one value confirms a guess, even by someone who knows nothing else of the file. That is
// acceptable only for a secret that anyone with the repository can read.
bool may_disclose_secret(const fs::path& path, const KeyedFile& file, const Checkout& checkout) {
  return (file.has_secret() || fingerprint::contains_secret(checkout, read_file(path))) &&
         !(checkout.is_content_tracked && checkout.is_content_tracked(path));
}

// Returns the lookups to store for `path`, or std::nullopt if the entire file must count.
std::optional<Lookups> make_stored_lookups(const fs::path& path, const Lookups& lookups,
                                           const DependencyCollector& collector) {
  const KeyedFile& file = fingerprint::load_keyed_file(collector.get_build().get_cache(), path);
  if (!file.is_parsed()) {
    return std::nullopt;
  }
  const bool is_configuration =
      fingerprint::get_keyed_format(path.native()) == fingerprint::KeyedFormat::configuration;
  if (is_configuration && may_disclose_secret(path, file, collector.get_checkout())) {
    return std::nullopt;
  }
  Lookups stored{{DependencyKind::keyed_file, ""}};
  for (const auto& [kind, name] : lookups) {
    if (stored.size() > k_max_lookup_count || (is_configuration && !is_storable_name(name, collector))) {
      return std::nullopt;
    }
    stored.insert(is_configuration ? Lookups::value_type(kind, name)
                                   : shorten_asset_lookup(kind, name, file, collector));
  }
  return stored;
}

void narrow_file_dependency(const std::string& path, const Lookups& lookups, DependencyCollector& collector) {
  Observation& observation = collector.get_observation();
  const auto encoded_path = observation.read_paths.find(path);
  if (encoded_path == observation.read_paths.end() || !fs::is_regular_file(path)) {
    return;
  }
  // A read of the same file through a linked directory has added a second dependency, which remains.
  const auto whole_file = std::ranges::find_if(observation.dependencies, [&](const Dependency& dependency) {
    return dependency.kind == DependencyKind::file && dependency.path == encoded_path->second;
  });
  const std::optional<Lookups> stored = whole_file == observation.dependencies.end()
                                            ? std::nullopt
                                            : make_stored_lookups(path, lookups, collector);
  if (stored) {
    observation.keyed_file_checksums[encoded_path->second] = whole_file->checksum;
    observation.dependencies.erase(whole_file);
    for (const auto& [kind, name] : *stored) {
      collector.add_dependency({.kind = kind, .path = encoded_path->second, .name = name});
    }
  }
}

} // namespace

void collect_keyed_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  for (const LibraryRule* rule : get_library_rules()) {
    for (const KeyedReads& reads : rule->find_keyed_reads(entries)) {
      for (const std::string& path : reads.paths) {
        narrow_file_dependency(path, reads.lookups, collector);
      }
    }
  }
}

} // namespace td::analysis
