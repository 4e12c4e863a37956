#include "path_usage.hpp"

#include "rules/library_rule.hpp"
#include "td/base/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace td::analysis {

namespace {

bool is_directory_enumeration(Event event) {
  return event == Event::directory_listed || event == Event::tree_listed;
}

bool is_input_event(const LogEntry& entry, std::string_view caller_file_name, const BuildOutput& build) {
  if (entry.origin == Origin::user || entry.origin == Origin::watched_library ||
      entry.event == Event::file_replaced) {
    return true;
  }
  const fs::path path(entry.text);
  if (entry.origin == Origin::incidental) {
    return false;
  }
  const bool may_be_test_data = entry.origin == Origin::runner &&
                                !is_in_any_framework(build.get_cache().get_checkout().framework_traits,
                                                     &FrameworkTraits::infrastructure_module_prefixes,
                                                     has_any_prefix, caller_file_name);
  // The runner enumerates lazy theory data and copies deployment items. It lists the output directory to find
  // its extensions.
  if (is_directory_enumeration(entry.event)) {
    return may_be_test_data && build.encode_path(path) != "out/.";
  }
  if (!build.encode_path(path)) {
    return may_be_test_data && entry.event == Event::file_read;
  }
  // A missing file may be a satellite assembly or a configuration file that a later change adds.
  if (entry.detail == 0) {
    return entry.origin == Origin::loader || (path.has_extension() && path.extension() != ".pdb");
  }
  return !is_build_product(path) && !fs::is_directory(path);
}

void update_usage(PathUsage& usage, const LogEntry& entry, bool is_load_only_caller) {
  if (entry.event == Event::file_replaced || entry.event == Event::file_modified ||
      entry.event == Event::file_opened_or_created) {
    usage.is_modified |=
        entry.origin == Origin::user && (entry.event != Event::file_opened_or_created || entry.detail == 0);
    usage.is_created |= entry.detail == 0;
  }
  if (entry.event == Event::file_modified) {
    return;
  }
  usage.listing_count += is_directory_enumeration(entry.event) ? 1 : 0;
  usage.is_tree_listed |= entry.event == Event::tree_listed;
  if (entry.event == Event::file_replaced) {
    // .NET opens a file first and then truncates it.
    usage.is_observed = usage.is_observed && !usage.is_only_opened_to_write;
    usage.is_replaced = true;
    return;
  }
  if (usage.is_replaced) {
    // A directory that the class created and then enumerated may already contain other files in another run.
    usage.is_observed = usage.is_observed || is_directory_enumeration(entry.event);
    return;
  }
  usage.is_only_opened_to_write =
      entry.event == Event::file_opened_or_created && (usage.is_only_opened_to_write || !usage.is_observed);
  if (!usage.is_observed) {
    usage.is_observed = true;
    usage.existed = entry.detail != 0;
  }
  if (entry.event == Event::file_read || entry.event == Event::file_opened_or_created) {
    usage.is_only_loaded = is_load_only_caller && entry.origin == Origin::watched_library &&
                           (usage.is_only_loaded || !usage.is_read);
    usage.is_read = true;
  }
  usage.is_listed = usage.is_listed || is_directory_enumeration(entry.event);
}

// Adds the expression of `search` to the usage of its directory, if the listing that follows it is an input.
void add_search_expression(const LogEntry& search, std::string_view caller_file_name,
                           const BuildOutput& build, PathUsages& usages) {
  const std::size_t separator_index = search.text.find('\0');
  LogEntry listing = search;
  listing.event = Event::directory_listed;
  listing.text = search.text.substr(0, separator_index);
  const auto usage = usages.find(std::string(listing.text));
  if (usage != usages.end() && separator_index != std::string_view::npos &&
      is_input_event(listing, caller_file_name, build)) {
    usage->second.search_expressions.emplace_back(search.text.substr(separator_index + 1));
  }
}

// Adds an enumeration of each directory below those in `usages` that were enumerated recursively.
void expand_trees(PathUsages& usages) {
  constexpr std::size_t k_max_entry_count = 200'000;
  std::size_t entry_count = 0;
  std::vector<std::string> directories;
  for (const auto& [root, usage] : usages) {
    if (usage.is_tree_listed && fs::is_directory(root)) {
      for (const fs::directory_entry& entry :
           fs::recursive_directory_iterator(root, fs::directory_options::skip_permission_denied)) {
        if (++entry_count > k_max_entry_count) {
          throw Error(fmt::format("it walks directory trees with more than {} entries", k_max_entry_count));
        }
        if (entry.is_directory()) {
          directories.push_back(entry.path().string());
        }
      }
    }
  }
  for (const std::string& directory : directories) {
    PathUsage& usage =
        usages.try_emplace(directory, PathUsage{.existed = true, .is_observed = true}).first->second;
    usage.is_listed = true;
    ++usage.listing_count;
  }
}

} // namespace

bool is_app_host(const fs::path& path) {
  return path.extension() != ".dll" && fs::exists(path.string() + ".runtimeconfig.json");
}

bool is_build_product(const fs::path& path) {
  return path.extension() == ".dll" || path.extension() == ".pdb" || path.native().ends_with(".deps.json") ||
         is_app_host(path);
}

PathUsages collect_path_usages(const std::vector<LogEntry>& entries, const BuildOutput& build) {
  std::set<std::uint32_t> load_only_modules;
  for (const LibraryRule* rule : get_library_rules()) {
    load_only_modules.merge(rule->find_load_only_modules(entries));
  }
  std::map<std::uint32_t, std::string_view> module_names = get_module_names(entries);
  PathUsages usages;
  for (const LogEntry& entry : entries) {
    if (is_file_event(entry.event) && is_input_event(entry, module_names[entry.caller], build)) {
      update_usage(usages[std::string(entry.text)], entry, load_only_modules.contains(entry.caller));
    }
  }
  // The searches before the last Event::search_modified count as listings without a pattern.
  const auto modification =
      std::ranges::find(entries.rbegin(), entries.rend(), Event::search_modified, &LogEntry::event);
  for (const LogEntry& entry : std::span(modification.base(), entries.end())) {
    if (entry.event == Event::directory_searched) {
      add_search_expression(entry, module_names[entry.caller], build, usages);
    }
  }
  expand_trees(usages);
  return usages;
}

} // namespace td::analysis
