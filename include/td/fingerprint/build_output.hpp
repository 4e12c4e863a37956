#pragma once

#include "td/fingerprint/assembly_cache.hpp"
#include "td/model/dependency.hpp"

#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

namespace td::fingerprint {

class DebugSymbols;

// A method of the current build, with its source position.
struct SourceMethod {
  Hash key = 0;
  Hash checksum = 0;
  std::string label;
  std::string file; // Relative to the repository root.
  std::uint32_t line = 0;
  std::string name;               // The metadata name.
  std::vector<std::string> calls; // The metadata names of its callees.
};

// Tells the user why a dependency is stale.
struct Explanation {
  std::string text; // For example, "Cart.Total() changed, src/Shop/Cart.cs:41".
  std::string file; // The source file, or empty if it is unknown.
};

// Computes checksums from the current build of one test project for one target framework, and from the file
// system and the environment.
class BuildOutput {
public:
  BuildOutput(AssemblyCache& cache, fs::path test_assembly);

  // Returns true if the current checksum of `dependency` equals the recorded one. Returns false on any error,
  // such as an unreadable file.
  bool is_valid(const Dependency& dependency);
  Explanation explain_change(const Dependency& dependency);
  // Returns the current checksum of `dependency`. Throws Error if it cannot be computed.
  Hash compute_checksum(const Dependency& dependency);

  // Returns `path` as a Dependency::path, or std::nullopt if it is outside both the output directory and the
  // repository.
  std::optional<std::string> encode_path(const fs::path& path) const;
  // Returns the absolute form of the Dependency::path `path`. Throws Error if it escapes the output directory
  // or the repository.
  fs::path decode_path(std::string_view path) const;
  AssemblyFingerprint* load_assembly(const std::string& path);
  // Returns the keys of the hook types, such as setup fixtures, in the assembly at `path` and its references.
  // A type may inherit its hook attribute from another assembly.
  std::set<Hash> find_hook_types(const std::string& path);
  // Returns the methods of the assembly at `path` that are in `files` or have one of `keys`. Throws Error if
  // the assembly has no portable PDB.
  std::vector<SourceMethod> find_source_methods(const std::string& path, const std::set<std::string>& files,
                                                const std::set<Hash>& keys = {});
  // Returns the checksum of each method of the assembly at `path`.
  std::vector<Hash> compute_method_checksums(const std::string& path);

  const fs::path& get_test_assembly() const { return m_test_assembly; }
  AssemblyCache& get_cache() const { return m_cache; }

private:
  // Returns the assembly at `path` under an empty name, and the first-party assemblies in its directory that
  // it references, directly or not.
  std::map<std::string, AssemblyFingerprint*, std::less<>>
  load_referenced_assemblies(const std::string& path);
  Hash compute_assembly_checksum(const Dependency& dependency);
  Hash compute_path_checksum(const Dependency& dependency);
  Hash compute_links_checksum(const std::string& path);
  Hash compute_lines_checksum(const Dependency& dependency);
  Hash compute_file_checksum(const fs::path& path);
  std::optional<std::pair<std::string, std::uint32_t>> find_method_position(const Dependency& dependency);
  const DebugSymbols& load_symbols(const std::string& path);

  AssemblyCache& m_cache;
  fs::path m_test_assembly;
  std::unordered_map<std::string, AssemblyFingerprint*> m_assemblies;
  std::unordered_map<std::string, std::shared_ptr<DebugSymbols>> m_symbols;
};

} // namespace td::fingerprint
