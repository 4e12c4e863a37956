#pragma once

#include "td/model/selection_reason.hpp"

#include <set>

namespace td::selection {

// Paths relative to the repository's root, or std::nullopt if git cannot list the changes.
using ChangedPaths = std::optional<std::vector<std::string>>;

// The rules in td.json. In a pattern, `*` matches any text, including slashes and dots.
struct Rules {
  struct Link {
    std::vector<std::string> paths;
    std::vector<std::string> tests;
  };

  std::vector<std::string> always_run; // Patterns of class names.
  std::vector<Link> links;
  std::vector<std::string> no_build; // Patterns of paths that no build and no test depends on.
};

// Returns true if one of `patterns` matches `path` or a directory above it.
bool matches_path(const std::vector<std::string>& patterns, const std::string& path);

// Returns why `rules` select the class `class_name`, or std::nullopt if they do not.
std::optional<SelectionReason> find_rule_reason(const Rules& rules, const std::string& class_name,
                                                const ChangedPaths& changed_paths);

struct UnmatchedPattern {
  std::string key; // The key of td.json that contains `pattern`.
  std::string pattern;
  // A class that `pattern` would match with a namespace or in another letter case.
  std::optional<std::string> similar_class;
};

// Returns the class patterns of `rules` that match none of `class_names`.
std::vector<UnmatchedPattern> find_unmatched_patterns(const Rules& rules,
                                                      const std::set<std::string>& class_names);

} // namespace td::selection
