#include "td/selection/rules.hpp"

#include "td/base/glob.hpp"
#include "td/base/text.hpp"

#include <algorithm>

namespace td::selection {

namespace {

bool matches_class(const std::vector<std::string>& patterns, const std::string& class_name) {
  return std::ranges::any_of(patterns,
                             [&](const std::string& pattern) { return matches_glob(pattern, class_name); });
}

} // namespace

bool matches_path(const std::vector<std::string>& patterns, const std::string& path) {
  return std::ranges::any_of(patterns, [&](const std::string& original) {
    // Accepts the forms of other tools: "./db", "/db", "db\", "db/**", "**/*.sql".
    std::string pattern = join(split(replace_all(original, "\\", "/"), '/'), "/");
    pattern.erase(0, pattern.starts_with("./") ? 2 : 0);
    return matches_glob(pattern, path, {.matches_descendants = true}) ||
           matches_glob(replace_all(pattern, "**/", ""), path, {.matches_descendants = true});
  });
}

std::optional<SelectionReason> find_rule_reason(const Rules& rules, const std::string& class_name,
                                                const ChangedPaths& changed_paths) {
  if (matches_class(rules.always_run, class_name)) {
    return reason::AlwaysRun();
  }
  for (const Rules::Link& link : rules.links) {
    if (!matches_class(link.tests, class_name)) {
      continue;
    }
    if (!changed_paths) {
      return reason::LinkedPath();
    }
    for (const std::string& path : *changed_paths) {
      if (matches_path(link.paths, path)) {
        return reason::LinkedPath{path};
      }
    }
  }
  return std::nullopt;
}

std::vector<UnmatchedPattern> find_unmatched_patterns(const Rules& rules,
                                                      const std::set<std::string>& class_names) {
  const auto find_class = [&](const std::string& pattern, GlobOptions options) {
    const auto found = std::ranges::find_if(
        class_names, [&](const std::string& name) { return matches_glob(pattern, name, options); });
    return found == class_names.end() ? std::nullopt : std::optional(*found);
  };
  std::vector<UnmatchedPattern> unmatched;
  const auto check_patterns = [&](const std::string& key, const std::vector<std::string>& patterns) {
    for (const std::string& pattern : patterns) {
      if (!find_class(pattern, {})) {
        unmatched.push_back({key, pattern, find_class("*" + pattern, {.ignores_case = true})});
      }
    }
  };
  check_patterns("alwaysRun", rules.always_run);
  for (const Rules::Link& link : rules.links) {
    check_patterns("links", link.tests);
  }
  return unmatched;
}

} // namespace td::selection
