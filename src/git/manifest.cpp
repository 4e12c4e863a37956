#include "td/git/manifest.hpp"

#include "td/base/error.hpp"
#include "td/base/repository_path.hpp"
#include "td/base/varint.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace td::git {

namespace {

// Limits the prefix that a path shares with its predecessor, and so the memory that a small blob expands to.
constexpr std::size_t k_max_shared_size = 255;

bool is_unchanged(const ManifestEntry& earlier, const ManifestEntry& current) {
  return earlier.id == current.id && earlier.state != FileState::modified &&
         (current.state == earlier.state || current.state == FileState::sparse);
}

// Removes the first `size` bytes from `blob`, and returns them.
std::string_view take_bytes(std::string_view& blob, std::size_t size) {
  if (size > blob.size()) {
    throw Error(fmt::format("a manifest field of {} bytes is truncated to {}", size, blob.size()));
  }
  return std::exchange(blob, blob.substr(size)).substr(0, size);
}

std::uint8_t take_byte(std::string_view& blob) {
  return static_cast<std::uint8_t>(take_bytes(blob, 1).front());
}

ManifestEntry unpack_entry(std::string_view& blob, std::string_view previous_path) {
  const std::size_t shared_size = take_byte(blob);
  ManifestEntry entry{std::string(previous_path.substr(0, shared_size))};
  entry.path += take_bytes(blob, read_varint(blob));
  if (shared_size > previous_path.size() || entry.path <= previous_path ||
      !RepositoryPath::is_valid(entry.path)) {
    throw Error("a manifest path is out of order or outside the repository");
  }
  entry.state = FileState{take_byte(blob)};
  if (entry.state > FileState::modified) {
    throw Error(fmt::format("the manifest has the unknown file state {}", static_cast<int>(entry.state)));
  }
  for (std::size_t index = 0; entry.state != FileState::modified && index < sizeof(Hash); ++index) {
    entry.id |= Hash{take_byte(blob)} << (8 * index);
  }
  return entry;
}

} // namespace

std::vector<std::string> compare_manifests(const Manifest& earlier, const Manifest& current) {
  std::vector<std::string> paths;
  auto next = earlier.begin();
  for (const ManifestEntry& entry : current) {
    for (; next != earlier.end() && next->path < entry.path; ++next) {
      paths.push_back(next->path);
    }
    const bool is_in_both = next != earlier.end() && next->path == entry.path;
    if (!is_in_both || !is_unchanged(*next, entry)) {
      paths.push_back(entry.path);
    }
    next += is_in_both ? 1 : 0;
  }
  for (; next != earlier.end(); ++next) {
    paths.push_back(next->path);
  }
  return paths;
}

Manifest mark_changes(const Manifest& earlier, Manifest current) {
  const std::vector<std::string> paths = compare_manifests(earlier, current);
  std::erase_if(current,
                [&](const ManifestEntry& entry) { return std::ranges::binary_search(paths, entry.path); });
  for (const std::string& path : paths) {
    current.push_back({path, FileState::modified});
  }
  std::ranges::inplace_merge(current, current.end() - std::ssize(paths), {}, &ManifestEntry::path);
  return current;
}

std::string pack_manifest(const Manifest& manifest) {
  std::string blob;
  std::string_view previous_path;
  for (const ManifestEntry& entry : manifest) {
    const std::string_view path = entry.path;
    const auto shared_size = static_cast<std::size_t>(
        std::ranges::mismatch(path, previous_path.substr(0, k_max_shared_size)).in1 - path.begin());
    blob += static_cast<char>(shared_size);
    append_varint(blob, path.size() - shared_size);
    blob += path.substr(shared_size);
    blob += static_cast<char>(entry.state);
    for (std::size_t index = 0; entry.state != FileState::modified && index < sizeof(Hash); ++index) {
      blob += static_cast<char>(entry.id >> (8 * index));
    }
    previous_path = path;
  }
  return blob;
}

Manifest unpack_manifest(std::string_view blob) {
  Manifest manifest;
  while (!blob.empty()) {
    manifest.push_back(unpack_entry(blob, manifest.empty() ? std::string_view() : manifest.back().path));
  }
  return manifest;
}

} // namespace td::git
