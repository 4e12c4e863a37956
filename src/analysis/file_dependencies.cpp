// Derives dependencies from the file operations of a process.

#include "dependency_passes.hpp"
#include "path_usage.hpp"
#include "td/fingerprint/external_paths.hpp"
#include "td/fingerprint/variables.hpp"
#include "td/model/dependency_detail.hpp"

#include <algorithm>
#include <numeric>

namespace td::analysis {

namespace {

// Returns the encoded DirectoryDetail of each dependency on a directory that was listed or read.
std::set<std::string> get_directory_details(const PathUsage& usage, const DependencyCollector& collector) {
  constexpr std::size_t k_max_pattern_count = 2000; // Bounds the size of a trace.
  const std::string entire_directory = DirectoryDetail().encode();
  if (usage.is_read || usage.search_expressions.empty() ||
      usage.search_expressions.size() != usage.listing_count) {
    return {entire_directory};
  }
  std::set<std::string> details;
  for (const std::string& expression : usage.search_expressions) {
    const DirectoryDetail detail = DirectoryDetail::from_search_expression(expression);
    details.insert(detail.encode());
    if (detail.pattern.empty() || details.size() > k_max_pattern_count ||
        fingerprint::may_reveal_secret(collector.get_checkout(), expression, collector.has_read_secret)) {
      return {entire_directory};
    }
  }
  return details;
}

void add_path_dependency(const fs::path& path, const std::string& encoded_path, const PathUsage& usage,
                         DependencyCollector& collector) {
  BuildOutput& build = collector.get_build();
  const bool is_directory = fs::is_directory(path);
  const bool exists = fs::exists(fs::symlink_status(path));
  if (!usage.existed && exists) {
    const Hash final_checksum = build.compute_checksum(
        {.kind = is_directory ? DependencyKind::directory : DependencyKind::file, .path = encoded_path});
    collector.add_dependency({.kind = DependencyKind::scratch,
                              .path = encoded_path,
                              .detail = ScratchDetail{final_checksum}.encode()});
  } else if (usage.existed && !exists) {
    collector.add_with_checksum(
        {.kind = DependencyKind::presence, .path = encoded_path, .checksum = k_was_removed});
  } else if (is_directory && (usage.is_listed || usage.is_read)) {
    for (const std::string& detail : get_directory_details(usage, collector)) {
      collector.add_dependency({.kind = DependencyKind::directory, .path = encoded_path, .detail = detail});
    }
  } else if (is_directory) {
    collector.add_dependency({.kind = DependencyKind::presence, .path = encoded_path});
  } else if (usage.is_read && build.load_assembly(encoded_path) != nullptr) {
    collector.add_dependency({.kind = DependencyKind::content, .path = encoded_path});
  } else if (usage.is_only_loaded) {
    collector.add_dependency({.kind = DependencyKind::loadable, .path = encoded_path});
  } else {
    // The status of a file includes its size, so examining a user's file counts as a read.
    const bool is_presence_only =
        is_app_host(path) || path.filename() == ".git" || (!usage.is_read && is_build_product(path));
    collector.add_dependency(
        {.kind = is_presence_only ? DependencyKind::presence : DependencyKind::file, .path = encoded_path});
  }
}

// Returns the outermost directory above `path` that the process created, or else the outermost one that does
// not exist, or else `path`.
fs::path find_first_new_path(const fs::path& path, const PathUsages& usages) {
  fs::path first = path;
  for (fs::path parent = path.parent_path(); parent.has_relative_path(); parent = parent.parent_path()) {
    const auto found = usages.find(parent.native());
    std::error_code ignored;
    first =
        (found != usages.end() && found->second.is_replaced) || !fs::exists(parent, ignored) ? parent : first;
  }
  return first;
}

// Returns the Dependency::path of `path`, or std::nullopt for a system file.
std::optional<std::string> encode_path(const fs::path& path, DependencyCollector& collector) {
  const Checkout& checkout = collector.get_checkout();
  if (std::optional<std::string> encoded = collector.get_build().encode_path(path)) {
    return encoded;
  }
  std::error_code ignored;
  const fs::path resolved = fs::weakly_canonical(path, ignored);

  return fingerprint::is_system_path(checkout, path) ||
                 (!resolved.empty() && fingerprint::is_system_path(checkout, resolved))
             ? std::nullopt
             : std::optional(fingerprint::encode_external_path(checkout, path));
}

// Handles `path`, which is outside the repository, if it is not an ordinary input. Returns false otherwise.
bool add_special_path(const fs::path& path, const PathUsage& usage, const PathUsages& usages,
                      DependencyCollector& collector) {
  const Checkout& checkout = collector.get_checkout();
  if (!usage.is_read && !usage.is_listed &&
      std::ranges::count(fingerprint::get_path_directories(checkout), path.parent_path().native()) > 0) {
    collector.add_dependency({.kind = DependencyKind::program, .name = path.filename().string()});
    return true;
  }
  if (std::error_code ignored; fs::is_fifo(path, ignored) && !usage.is_replaced) {
    collector.get_observation().endpoints.insert(path.string());
    return true;
  }
  const auto created = usages.find(find_first_new_path(path, usages).native());
  const bool is_in_removed_output =
      created != usages.end() && created->second.is_replaced && !fs::exists(created->first);
  std::vector<fs::path> known_directories = fingerprint::get_ignored_directories(checkout);
  known_directories.insert(known_directories.end(),
                           {checkout.root, fingerprint::get_temporary_directory(checkout)});
  const auto is_below_path = [&](const fs::path& directory) {
    return get_relative_path(path, directory).has_value();
  };
  return is_in_removed_output || (!usage.is_listed && std::ranges::any_of(known_directories, is_below_path));
}

void add_path(const fs::path& path, const PathUsage& usage, const PathUsages& usages,
              DependencyCollector& collector);

// If a component of `path`, which did not exist, may be a secret, adds a dependency on the entries or the
// absence of the directory above that component instead, and returns true.
bool replace_secret_name(const fs::path& path, const PathUsage& usage, const PathUsages& usages,
                         DependencyCollector& collector) {
  const Checkout& checkout = collector.get_checkout();
  const fs::path existing = find_first_new_path(path, usages).parent_path();
  const fs::path missing = path.lexically_relative(existing);
  if (!fingerprint::may_reveal_secret(checkout, missing.native(), collector.has_read_secret)) {
    return false;
  }
  const auto is_revealing = [&](const fs::path& part) {
    return fingerprint::may_reveal_secret(checkout, part.native(), collector.has_read_secret);
  };
  // A secret with a slash in it spans several parts.
  const auto part = std::ranges::any_of(missing, is_revealing) ? std::ranges::find_if(missing, is_revealing)
                                                               : missing.begin();
  const fs::path directory = std::accumulate(missing.begin(), part, existing, std::divides());
  // A name that was absent from the temporary directory is a random one.
  if (usage.is_observed && directory != fingerprint::get_temporary_directory(checkout)) {
    add_path(directory, {.existed = directory == existing, .is_observed = true, .is_listed = true}, usages,
             collector);
  }
  return true;
}

void add_path(const fs::path& path, const PathUsage& usage, const PathUsages& usages,
              DependencyCollector& collector) {
  const Checkout& checkout = collector.get_checkout();
  const bool is_external = !collector.get_build().encode_path(path);
  const std::optional<std::string> encoded = is_external && add_special_path(path, usage, usages, collector)
                                                 ? std::nullopt
                                                 : encode_path(path, collector);
  if (!encoded) {
    return;
  }
  const bool exists = fs::exists(fs::symlink_status(path));
  const bool is_left_modified = usage.is_modified && (exists || !usage.is_created);
  Observation& observation = collector.get_observation();
  if (is_left_modified) {
    observation.written_paths.emplace(path, usage.is_created);
  }
  if (is_external && usage.existed && fingerprint::contains_secret(checkout, *encoded)) {
    return collector.set_untraceable("it uses a file outside the repository whose path contains a secret");
  }
  if (!usage.existed && replace_secret_name(path, usage, usages, collector)) {
    return;
  }
  if (is_left_modified) {
    collector.add_with_checksum({.kind = DependencyKind::file_write, .path = *encoded});
  }
  if (!usage.is_observed) {
    return;
  }
  observation.read_paths.emplace(path, *encoded);
  if ((is_external || !usage.existed) && fingerprint::is_secret_file(checkout, path)) {
    collector.has_read_secret = true;
    collector.add_dependency(
        {.kind = usage.existed ? DependencyKind::presence : DependencyKind::scratch, .path = *encoded});
    collector.add_unaccounted_files("reads a secret from a file");
  } else {
    add_path_dependency(path, *encoded, usage, collector);
  }
}

// Each assembly that was loaded or requested may resolve to another asset under a changed deps.json.
void collect_package_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  std::set<std::string> deps_files;
  std::set<std::string> names;
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::file_read && entry.origin == Origin::loader &&
        entry.text.ends_with(".deps.json")) {
      if (const std::optional<std::string> encoded_path = collector.get_build().encode_path(entry.text)) {
        deps_files.insert(*encoded_path);
      }
    } else if (entry.event == Event::module_loaded && !entry.text.empty()) {
      names.insert(fs::path(entry.text).filename().string());
    } else if (entry.event == Event::assembly_not_found) {
      names.insert(std::string(entry.text.substr(0, entry.text.find(','))) + ".dll");
    }
  }
  for (const std::string& encoded_path : deps_files) {
    for (const std::string& name : names) {
      collector.add_dependency({.kind = DependencyKind::package_asset, .path = encoded_path, .name = name});
    }
  }
}

} // namespace

void collect_file_dependencies(const std::vector<LogEntry>& entries, DependencyCollector& collector) {
  const PathUsages usages = collect_path_usages(entries, collector.get_build());
  for (const auto& [path, usage] : usages) {
    add_path(path, usage, usages, collector);
  }
  collect_package_dependencies(entries, collector);
}

} // namespace td::analysis
