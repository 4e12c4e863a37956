#pragma once

// VSTest filter expressions, which some frameworks also accept under Microsoft.Testing.Platform.

#include "td/test_config/command_line.hpp"

#include <string>
#include <vector>

namespace td::test_config {

struct Filter {
  enum class Kind { condition, all, any };

  Kind kind = Kind::all; // With no `parts`, it matches every test.
  std::vector<Filter> parts;
  std::string property;
  std::string value;
  bool is_substring = false; // The operator is ~ or !~.
  bool is_negated = false;

  // Returns the lower-case names of the properties that the conditions compare.
  StringList get_properties() const;
};

// Parses `text`. If it is malformed, throws an Error that names `origin`, the option or file that contains
// it.
Filter parse_filter(std::string_view text, std::string_view origin);

std::string escape_filter_value(std::string_view value);
// Returns the conjunction of `first` and `second`. An empty filter matches every test.
std::string combine_filters(const std::string& first, const std::string& second);

} // namespace td::test_config
