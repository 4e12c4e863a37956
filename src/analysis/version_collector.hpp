#pragma once

#include "dependency_closure.hpp"

namespace td::analysis {

// Adds a dependency on each assembly version that a process read. Loading an assembly does not count as a
// read, because the first-party assemblies that reference it are recompiled with it.
class VersionCollector {
public:
  VersionCollector(const std::map<std::string, LoadedAssembly>& loaded, DependencyCollector& collector)
      : m_loaded(loaded), m_collector(collector) {}

  void add_version(const std::string& path);
  // Adds the version of each assembly whose name is a suffix of `text`, or has `text` as a suffix. That
  // includes assemblies that were not loaded, because a load may have failed due to the version.
  void add_versions_by_name(std::string_view text);

private:
  const std::map<std::string, LoadedAssembly>& m_loaded;
  DependencyCollector& m_collector;
  std::set<std::string> m_texts;
  std::set<std::string> m_paths;
};

} // namespace td::analysis
