#pragma once

#include "td/test_config/command_line.hpp"

namespace td::test_config {

// The settings and options that test frameworks add to those of the runners. The `frameworks` module supplies
// them. Settings are named by dotted paths, as in RunSettings.
struct FrameworkConventions {
  StringList path_settings;             // Their values are paths relative to the run settings file.
  StringList reporting_settings;        // They enable result files, which a recording must not write.
  StringList cosmetic_settings;         // They cannot affect a test, and a recording can keep them.
  StringList reporting_option_prefixes; // See is_reporting_option.
  // The test application reads the file that TESTINGPLATFORM_VSTESTBRIDGE_RUNSETTINGS_FILE names.
  bool reads_settings_file_variable = false;
};

} // namespace td::test_config
