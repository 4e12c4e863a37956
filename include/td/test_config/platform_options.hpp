#pragma once

#include "td/base/files.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/conventions.hpp"

#include <functional>
#include <set>
#include <string>
#include <vector>

namespace td::test_config {

// A Microsoft.Testing.Platform command line. An argument that is not an option is a value of the preceding
// option. Each `name` parameter is in lower case and has no leading dashes.
class PlatformOptions {
public:
  PlatformOptions() = default;
  // Parses `arguments`, and resolves the paths of response files (@FILE) against `directory`.
  PlatformOptions(const StringList& arguments, const fs::path& directory);

  bool has_option(std::string_view name) const;
  // Returns the distinct names of all options, sorted.
  std::set<std::string> get_names() const;
  // Returns the values of all occurrences of `name`, which the platform concatenates too.
  StringList get_values(std::string_view name) const;
  // Returns the last value of `name`, or "" if it has none.
  std::string get_value(std::string_view name) const;

  void add_option(const std::string& name, const StringList& values = {});
  // Replaces all occurrences of `name` with one that has `values`.
  void set_option(const std::string& name, const StringList& values = {});
  void remove_option(std::string_view name);
  void remove_options_if(const std::function<bool(std::string_view name)>& predicate);

  // Returns the command line. Unmodified options keep their original text.
  StringList to_arguments() const;

private:
  struct Option {
    std::string name; // Empty for the arguments before the first option, such as `exec Tests.dll`.
    StringList values;
    StringList arguments;
  };

  void parse_argument(const std::string& argument);

  std::vector<Option> m_options;
};

// Returns true if the option `name` affects only how a run is monitored and reported, and not its tests.
bool is_reporting_option(std::string_view name, const FrameworkConventions& conventions);

} // namespace td::test_config
