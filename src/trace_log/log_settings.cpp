#include "td/trace_log/log_settings.hpp"

namespace td::trace_log {

std::string encode_settings(const LogSettings& settings) {
  std::string encoded;
  const auto append_values = [&](SettingKind kind, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      encoded += static_cast<char>(kind) + value + '\0';
    }
  };
  append_values(SettingKind::host_id, {std::to_string(settings.host_id)});
  append_values(SettingKind::watched_directory, settings.watched_directories);
  append_values(SettingKind::ignored_directory, settings.ignored_directories);
  append_values(SettingKind::first_party_module, settings.first_party_modules);
  for (const auto& [prefix, role] : settings.module_roles) {
    append_values(SettingKind::module_role, {static_cast<char>('0' + static_cast<int>(role)) + prefix});
  }
  append_values(SettingKind::startup_type, settings.startup_types);
  append_values(SettingKind::startup_namespace_prefix, settings.startup_namespace_prefixes);
  for (const auto& [assembly, image] : settings.images) {
    append_values(SettingKind::precompiled_image, {assembly + '\n' + image});
  }
  return encoded + '\0';
}

} // namespace td::trace_log
