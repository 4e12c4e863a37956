#include "directory_checksum.hpp"

#include "td/fingerprint/variables.hpp"

namespace td::fingerprint {

namespace {

// A directory that was modified more recently may change again without a new modification time.
constexpr std::chrono::seconds k_timestamp_resolution{2};

struct DirectoryListing {
  std::optional<fs::file_time_type> modification_time; // Unset if the listing must not be reused.
  std::vector<std::pair<std::string, Hash>> entry_checksums;
};

// A snapshot library searches one large directory with several patterns for each test.
struct DirectoryListingCache {
  std::map<fs::path, DirectoryListing> listings;
};

// Returns the current entries of the directory `path`, or null if it cannot be listed.
const DirectoryListing* load_listing(AssemblyCache& cache, const fs::path& path) {
  std::error_code error;
  const fs::file_time_type modification_time = fs::last_write_time(path, error);
  DirectoryListing& listing = cache.get_extension<DirectoryListingCache>().listings[path];
  if (error || listing.modification_time == modification_time) {
    return error ? nullptr : &listing;
  }
  const bool is_reusable = modification_time + k_timestamp_resolution < fs::file_time_type::clock::now();
  listing = {};
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    // The outputs of td and of the test runner are not inputs.
    if (const std::string name = entry.path().filename(); name != ".td" && name != "TestResults") {
      std::error_code ignored; // A dangling link is not a directory.
      listing.entry_checksums.emplace_back(name,
                                           Hasher()
                                               .add(contains_secret(cache.get_checkout(), name) ? "" : name)
                                               .add(entry.is_directory(ignored) && name != ".git" ? 1 : 0)
                                               .finish());
    }
  }
  if (is_reusable && !error) {
    listing.modification_time = modification_time;
  }
  return error ? nullptr : &listing;
}

} // namespace

Hash compute_directory_checksum(AssemblyCache& cache, const fs::path& path, const DirectoryDetail& filter) {
  const DirectoryListing* listing = load_listing(cache, path);
  if (listing == nullptr) {
    return k_absent;
  }
  Hash sum = 1;
  for (const auto& [name, checksum] : listing->entry_checksums) {
    sum += filter.matches_name(name) ? checksum : 0;
  }
  return sum;
}

} // namespace td::fingerprint
