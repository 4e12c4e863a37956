#include "tree_filter.hpp"

#include "common/class_filter.hpp"
#include "td/base/text.hpp"
#include "td/model/test_class.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace td::frameworks::tunit {

namespace {

std::pair<std::string, std::string> split_class_name(const std::string& name) {
  const std::size_t dot = name.rfind('.');
  return {dot == std::string::npos ? "" : name.substr(0, dot), name.substr(dot + 1)};
}

std::string join_alternatives(const std::set<std::string>& names) {
  const std::string joined = join({names.begin(), names.end()}, ")|(");
  return names.size() == 1 ? joined : "(" + joined + ")";
}

} // namespace

std::optional<std::string> make_tree_filter(const Selection& selection) {
  std::array<std::set<std::string>, 2> segments;
  std::array<std::set<std::string>, 2> lower_segments;
  for (const TestClass& selected_class : selection.classes) {
    const auto [namespace_name, name] = split_class_name(selected_class.name);
    // TUnit's source-generated and reflection modes format generic classes and the global namespace
    // differently.
    if (namespace_name.empty() || !selected_class.selected_methods.empty() ||
        selected_class.name.find_first_of("` \\/()[]&|=!*") != std::string::npos) {
      return std::nullopt;
    }
    segments[0].insert(namespace_name);
    segments[1].insert(name);
    lower_segments[0].insert(to_lower(namespace_name));
    lower_segments[1].insert(to_lower(name));
  }
  const bool is_exact = std::ranges::none_of(get_unselected_names(selection), [&](const std::string& other) {
    const auto [namespace_name, name] = split_class_name(to_lower(other));
    return lower_segments[0].contains(namespace_name) &&
           lower_segments[1].contains(name.substr(0, name.find('`')));
  });
  return is_exact ? std::optional(fmt::format("/*/{}/{}/*", join_alternatives(segments[0]),
                                              join_alternatives(segments[1])))
                  : std::nullopt;
}

} // namespace td::frameworks::tunit
