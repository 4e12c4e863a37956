#include "version_collector.hpp"

#include "td/base/text.hpp"

namespace td::analysis {

namespace {

bool is_suffix_match(const std::string& lower_text, const std::string& path) {
  const std::string name = to_lower(fs::path(path).stem().native());
  return name.ends_with(lower_text) || lower_text.ends_with(name);
}

} // namespace

void VersionCollector::add_version(const std::string& path) {
  AssemblyFingerprint* assembly =
      m_paths.insert(path).second ? m_collector.get_build().load_assembly(path) : nullptr;
  if (assembly == nullptr) {
    return;
  }
  m_collector.add_with_checksum(
      {.kind = DependencyKind::version_settings, .key = m_collector.get_checkout().version_settings});
  m_collector.add_with_checksum(assembly->make_version_dependency(path));
  // A satellite's version follows its main assembly's.
  if (const fs::path name = fs::path(path).stem(); name.extension() == ".resources") {
    add_versions_by_name(name.stem().native());
  }
}

void VersionCollector::add_versions_by_name(std::string_view text) {
  const std::string lower = to_lower(text);
  if (!m_texts.insert(lower).second) {
    return;
  }
  for (const auto& [path, loaded] : m_loaded) {
    if (is_suffix_match(lower, path)) {
      add_version(path);
    }
  }
  for (const auto& [file_name, version] : m_collector.get_build().get_cache().get_checkout().assemblies) {
    if (is_suffix_match(lower, file_name)) {
      add_version(std::string(k_in_output) + file_name);
    }
  }
}

} // namespace td::analysis
