#pragma once

#include "td/execution/module.hpp"
#include "td/test_config/command_line.hpp"

namespace td::coverage {

using test_config::StringList;

struct PatternLists {
  StringList included;
  StringList excluded;

  bool operator==(const PatternLists&) const = default;
};

// The include and exclude settings that one test module has for other coverage tools.
struct CoverageSettings {
  // The settings of Coverlet.
  PatternLists type_filters; // Each has the form "[ASSEMBLY]TYPE", with wildcards.
  StringList excluded_attribute_names;
  StringList excluded_file_globs;
  // The regular expressions of Microsoft's collector.
  PatternLists module_paths;
  PatternLists functions;
  PatternLists attributes;
  PatternLists sources;

  bool skips_auto_properties = false;

  bool operator==(const CoverageSettings&) const = default;
};

// Returns the union of the settings in the run settings, the platform options and the configuration files of
// `module`, in the --collect options of `arguments`, and in the properties of coverlet.msbuild. Throws an
// Error that names a malformed file.
CoverageSettings read_coverage_settings(const execution::Module& module,
                                        const test_config::TestArguments& arguments);

} // namespace td::coverage
