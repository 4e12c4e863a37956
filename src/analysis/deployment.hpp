#pragma once

#include "imports.hpp"

namespace td::analysis {

// Returns the names of the assemblies that the assembly at `path` references. Throws Error.
std::set<std::string> read_assembly_references(const fs::path& path);

// The assemblies that a process could load. One is incomplete if it references, directly or not, one that is
// missing: some of its types may then fail to load, and so may any method or type that names one of those.
class Deployment {
public:
  Deployment(const std::vector<LogEntry>& entries, fs::path output_directory);

  bool has_incomplete_assembly(const std::set<std::string_view>& assembly_names);

private:
  bool is_incomplete(const std::string& assembly_name);

  fs::path m_output_directory;
  // The directories from which the process loaded assemblies.
  std::set<fs::path> m_directories;
  std::map<std::string, bool, std::less<>> m_results;
};

} // namespace td::analysis
