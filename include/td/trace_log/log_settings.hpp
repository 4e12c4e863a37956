#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace td::trace_log {

// Determines on whose behalf the code of a module acts.
enum class ModuleRole : std::uint8_t {
  runtime,             // Acts for its caller. Generated code and unregistered modules have this role too.
  assertion_framework, // A test framework that contains assertions. Acts for its caller, or else as the
                       // runner.
  runner,
  incidental,
  library,          // Acts for the user. This is the default.
  process_launcher, // Acts for its caller, but is logged as Record::caller.
  watched_library,  // A library for which the analysis has a rule. Its executed methods are logged.
  scanner,          // A library whose reflection over types has effects that the analysis knows.
  first_party,
};

struct ModuleRoleRule {
  std::string file_name_prefix;
  ModuleRole role;
};

// A ReadyToRun image that the runtime maps in place of an assembly. Both paths are absolute.
struct PrecompiledImage {
  std::string assembly;
  std::string image;
};

// What td tells the tracer through the start of the log.
struct LogSettings {
  std::vector<std::string> watched_directories; // Their files are logged, even inside an ignored directory.
  std::vector<std::string> ignored_directories;
  std::vector<std::string> first_party_modules; // The file names of the assemblies built from the repository.
  std::vector<ModuleRoleRule> module_roles;     // The longest matching prefix wins.
  // The methods of these top-level types may run before the start barrier is released.
  std::vector<std::string> startup_types;
  std::vector<std::string> startup_namespace_prefixes;
  std::vector<PrecompiledImage> images;
  std::uint32_t host_id = 0; // The host's id in the ClaimTable, or 0 if there is none.
};

// An encoded setting is this byte, a value and a zero byte. A second zero byte follows the last setting.
enum class SettingKind : char {
  watched_directory = 'W',
  ignored_directory = 'I',
  first_party_module = 'F',
  module_role = 'R', // The value is the ModuleRole as a digit, followed by the prefix.
  startup_type = 'T',
  startup_namespace_prefix = 'N',
  precompiled_image = 'P', // The value is the path of the assembly, a newline and that of the image.
  host_id = 'H',           // In decimal.
};

std::string encode_settings(const LogSettings& settings);

inline std::string_view get_file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Queries the result of encode_settings. It neither allocates nor locks, so the tracer may use it between
// vfork and exec.
class SettingsView {
public:
  explicit SettingsView(const char* encoded) : m_encoded(encoded) {}

  // Returns true if `path` is absolute and operations on it are logged.
  bool is_watched_path(std::string_view path) const {
    const auto contains_path = [&](std::string_view directory) {
      return path.starts_with(directory) &&
             (path.size() == directory.size() || path[directory.size()] == '/');
    };
    return path.starts_with('/') && (has_setting(SettingKind::watched_directory, contains_path) ||
                                     !has_setting(SettingKind::ignored_directory, contains_path));
  }

  // Returns the role of the module that was loaded from `path`.
  ModuleRole get_module_role(std::string_view path) const {
    const std::string_view file_name = get_file_name(path);
    if (has_setting(SettingKind::first_party_module,
                    [&](std::string_view name) { return name == file_name; })) {
      return ModuleRole::first_party;
    }
    std::string_view longest_rule;
    has_setting(SettingKind::module_role, [&](std::string_view rule) {
      if (rule.size() > longest_rule.size() && file_name.starts_with(rule.substr(1))) {
        longest_rule = rule;
      }
      return false;
    });
    return longest_rule.empty() ? ModuleRole::library : static_cast<ModuleRole>(longest_rule.front() - '0');
  }

  bool is_startup_type(std::string_view type_namespace, std::string_view type_name) const {
    return has_setting(SettingKind::startup_type, [&](std::string_view name) { return name == type_name; }) ||
           has_setting(SettingKind::startup_namespace_prefix,
                       [&](std::string_view prefix) { return type_namespace.starts_with(prefix); });
  }

  // Returns the path of the image for the assembly at `path`, or null.
  const char* find_image(std::string_view path) const {
    const char* image = nullptr;
    has_setting(SettingKind::precompiled_image, [&](std::string_view value) {
      const bool is_match = value.starts_with(path) && value.substr(path.size()).starts_with('\n');
      image = is_match ? &value[path.size() + 1] : nullptr;
      return is_match;
    });
    return image;
  }

  std::uint32_t get_host_id() const {
    std::uint32_t id = 0;
    has_setting(SettingKind::host_id, [&](std::string_view digits) {
      std::from_chars(digits.data(), digits.data() + digits.size(), id);
      return true;
    });
    return id;
  }

private:
  // Calls `matches` with the value of each setting of `kind`, until it returns true.
  template <typename Predicate>
  bool has_setting(SettingKind kind, Predicate matches) const {
    for (const char* setting = m_encoded; *setting != '\0'; setting += std::strlen(setting) + 1) {
      if (*setting == static_cast<char>(kind) && matches(std::string_view(setting + 1))) {
        return true;
      }
    }
    return false;
  }

  const char* m_encoded;
};

} // namespace td::trace_log
