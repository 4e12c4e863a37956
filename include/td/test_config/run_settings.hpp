#pragma once

#include "td/base/files.hpp"
#include "td/platform/process.hpp"
#include "td/test_config/command_line.hpp"
#include "td/test_config/conventions.hpp"

#include <pugixml.hpp>

#include <string>
#include <vector>

namespace td::test_config {

inline constexpr std::string_view k_filter_setting = "RunConfiguration.TestCaseFilter";

// One value of a configuration file.
struct Setting {
  std::string name; // Decides whether the value is a secret.
  std::string key;  // Identifies the value within its file.
  std::string value;

  bool operator==(const Setting&) const = default;
};

// An in-memory copy of a .runsettings file. Each `path` parameter names an element as the command line does:
// "RunConfiguration.TestCaseFilter".
class RunSettings {
public:
  RunSettings();
  // Reads `file`, and makes the paths that are relative to it absolute. Throws an Error that names `file` if
  // it is unreadable or malformed.
  explicit RunSettings(const fs::path& file, const FrameworkConventions& conventions = {});
  // Parses `bytes`, which are a version of `file`, in the same way.
  RunSettings(const fs::path& file, std::string_view bytes, const FrameworkConventions& conventions);
  RunSettings(const RunSettings& other);
  RunSettings& operator=(const RunSettings& other);
  ~RunSettings() = default;

  bool has_element(std::string_view path) const { return !find_element(path).empty(); }
  // Returns the trimmed text of the element at `path`, or "" if it is absent.
  std::string get_value(std::string_view path) const;
  void set_value(std::string_view path, const std::string& value);
  void remove_element(std::string_view path);
  // Applies `pairs`, which have the form of the Name=Value arguments after `--`.
  void apply_overrides(const StringList& pairs);

  platform::Environment get_variables() const;
  void set_variables(const platform::Environment& variables);

  // Removes the data collectors that measure coverage or write dumps, and returns their names.
  StringList remove_coverage_collectors();
  // Removes the loggers and result files, which a recording must not write.
  void remove_reporting_settings(const FrameworkConventions& conventions);
  // Returns the values that can affect a test, including secrets.
  std::vector<Setting> get_test_settings(const FrameworkConventions& conventions) const;

  std::string to_xml() const;

private:
  pugi::xml_node find_element(std::string_view path) const;
  pugi::xml_node create_element(std::string_view path);
  void set_parameter(const std::string& pair);

  pugi::xml_document m_document;
};

} // namespace td::test_config
