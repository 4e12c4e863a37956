#pragma once

#include "td/base/files.hpp"

#include <optional>
#include <set>
#include <string>

// Compares an assembly with the files that it was compiled from. All paths in sets are relative to the
// repository's root.
namespace td::fingerprint {

// The repository's source files according to an assembly's PDB.
struct CompiledSources {
  std::set<std::string> paths;
  // A source file whose current checksum differs from the PDB's, if there is one.
  std::optional<std::string> changed;
  // The compiler's preprocessor symbols and its overflow checking, if the PDB has them.
  std::optional<std::set<std::string>> defined_symbols;
  bool checks_overflow = false;
};

// The files that a project's assembly is compared with.
struct ProjectSources {
  std::string directory;
  std::set<std::string> sources;
  std::set<std::string> changed_paths; // Also compared if the PDB names them, as they may be deleted sources.
};

// Ignores documents other than those of `project`, since generated ones need not be on disk. The PDB's paths
// may be rewritten by any PathMap. Returns std::nullopt if the assembly has no portable PDB.
std::optional<CompiledSources> read_compiled_sources(const fs::path& assembly, const fs::path& root,
                                                     const ProjectSources& project);

// Returns those of `resources` whose content is in neither `assembly` nor its satellites. Of a .resx file,
// only the single-line strings are compared.
std::set<std::string> find_missing_resources(const fs::path& assembly, const fs::path& root,
                                             const std::set<std::string>& resources);

} // namespace td::fingerprint
