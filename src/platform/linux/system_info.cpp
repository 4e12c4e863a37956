#include "td/platform/system_info.hpp"

#include "td/base/hash.hpp"
#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <fmt/core.h>

#include <sys/utsname.h>

namespace td::platform {

namespace {

// Returns the first non-empty value among the environment variables `names`, or an empty string.
std::string get_first_variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (std::string value = get_variable(name).value_or(""); !value.empty()) {
      return value;
    }
  }
  return {};
}

} // namespace

std::string get_system_name() {
  constexpr const char* k_release_file = "/etc/os-release";
  utsname names{};
  uname(&names);
  // The distribution's release identifies the versions of the system's libraries and data files.
  std::string release;
  for (const std::string& line : split(fs::exists(k_release_file) ? read_file(k_release_file) : "", '\n')) {
    if (line.starts_with("ID=") || line.starts_with("VERSION_ID=")) {
      release.insert(line.starts_with("ID=") ? 0 : release.size(),
                     " " + replace_all(line.substr(line.find('=') + 1), "\"", ""));
    }
  }
  return fmt::format("linux {}{}", names.machine, release);
}

std::string get_culture_name() {
  const std::string mode = to_lower(get_first_variable({"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"}));
  if (mode == "1" || mode == "true") {
    return "none";
  }
  std::string locale = get_first_variable({"LC_ALL", "LC_MESSAGES", "LANG"});
  locale = locale.substr(0, locale.find('.'));
  return locale.empty() || locale == "C" || locale == "POSIX" ? "invariant" : locale;
}

std::string get_time_zone_name() {
  constexpr const char* k_zone_file = "/etc/localtime";
  std::error_code ignored;
  std::string zone = get_first_variable({"TZ"});
  zone = zone.empty() ? fs::read_symlink(k_zone_file, ignored).string() : zone;
  for (const std::string_view prefix : {":", "zoneinfo/", "Etc/"}) {
    if (const std::size_t start = zone.find(prefix);
        start != std::string::npos && (start == 0 || prefix != ":")) {
      zone.erase(0, start + prefix.size());
    }
  }
  if (zone.empty() && fs::is_regular_file(k_zone_file, ignored)) {
    // The file is a copy of a TZif file, whose last line is the zone's rule.
    const std::vector<std::string> lines = split(read_file(k_zone_file), '\n');
    zone = lines.empty() ? "" : lines.back();
  }
  return zone.empty() || zone == "UTC0" ? "UTC" : zone.starts_with('/') ? to_hex(hash_bytes(zone)) : zone;
}

} // namespace td::platform
