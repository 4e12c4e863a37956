#include "application_options.hpp"

#include "td/base/text.hpp"
#include "td/test_config/configuration.hpp"

namespace td::execution::mtp {

StringList make_command_line(const test_config::PlatformOptions& options, const fs::path& directory) {
  constexpr std::size_t k_max_length = 30'000;
  test_config::PlatformOptions remaining_options = options;
  std::string response_file;
  for (const std::string& name : options.get_names()) {
    // A response file cannot contain a quote.
    const StringList values = options.get_values(name);
    if (const std::string text = join(values, ""); test_config::is_filter_option(name) &&
                                                   text.size() > k_max_length &&
                                                   text.find_first_of("\"\n") == std::string::npos) {
      response_file += "--" + name + "\n\"" + join(values, "\"\n\"") + "\"\n";
      remaining_options.remove_option(name);
    }
  }
  StringList arguments = remaining_options.to_arguments();
  if (!response_file.empty()) {
    write_file(directory / "filter.rsp", response_file);
    arguments.push_back("@" + (directory / "filter.rsp").string());
  }
  return arguments;
}

void use_settings_copy(Configuration& configuration, const fs::path& directory) {
  const fs::path copy = directory / "td.runsettings";
  write_file(copy, configuration.settings.to_xml());
  configuration.options.set_option("settings", {copy.string()});
}

} // namespace td::execution::mtp
