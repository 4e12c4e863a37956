#pragma once

#include "dependency_collector.hpp"

namespace td::analysis {

// A first-party assembly that the host loaded, with its loaded types and executed methods.
struct LoadedAssembly {
  std::string path;
  AssemblyFingerprint* assembly = nullptr;
  std::set<Token> types;
  // The hit flags of each executed method: one byte per block, set if it ran. Empty if the entire method
  // counts.
  std::map<Token, std::string> executed;
  // True if code that td does not track, such as a package, may reference this assembly.
  bool is_referenced_by_third_party = false;
  bool is_test_assembly = false;
};

// A type or method of a LoadedAssembly.
struct Definition {
  LoadedAssembly* owner = nullptr;
  Token token;

  const Metadata& get_metadata() const { return owner->assembly->get_metadata(); }
  bool operator==(const Definition&) const = default;
  bool operator<(const Definition& other) const {
    return std::pair(owner, token) < std::pair(other.owner, other.token);
  }
};

// The first-party assemblies in one trace log, with the types that were loaded and the methods that ran.
class LoadedAssemblies {
public:
  // Also adds to `collector` a file dependency for each third-party module that is not a system file.
  LoadedAssemblies(const std::vector<LogEntry>& entries, DependencyCollector& collector);

  // Returns the assembly of `entry.module`, or null if that module is not first-party.
  LoadedAssembly* find_assembly(const LogEntry& entry) const;
  std::vector<LoadedAssembly*> list_assemblies();

  std::map<std::string, LoadedAssembly> by_path;
  std::map<std::uint32_t, LoadedAssembly*> by_module;
  bool has_read_line_numbers = false; // True if user code read the line number of a stack frame.

private:
  void read_modules(const std::vector<LogEntry>& entries, DependencyCollector& collector);
  void read_execution(const std::vector<LogEntry>& entries, DependencyCollector& collector);
};

} // namespace td::analysis
