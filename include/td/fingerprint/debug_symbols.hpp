#pragma once

#include "td/assembly/image.hpp"
#include "td/assembly/pdb.hpp"
#include "td/base/files.hpp"

namespace td::fingerprint {

// An assembly's portable PDB, embedded or beside it, with its sources as paths in the repository.
class DebugSymbols {
public:
  struct Source {
    // Relative to the repository root, or std::nullopt for a file outside it.
    std::optional<std::string> path;
    assembly::Bytes checksum;
    std::string compiler_path; // The path in the PDB, with forward slashes.
  };

  // Throws Error if `assembly` has no portable PDB.
  DebugSymbols(const assembly::Image& image, const fs::path& assembly, const fs::path& root);
  DebugSymbols(const DebugSymbols&) = delete;
  DebugSymbols& operator=(const DebugSymbols&) = delete;

  const assembly::Pdb& get_pdb() const { return m_pdb; }
  const std::vector<Source>& get_sources() const { return m_sources; }
  // Returns the file and the line of `method`. The file is empty if it is unknown.
  std::pair<std::string, std::uint32_t> find_source_position(assembly::Token method) const;
  std::map<std::string, std::string> read_compilation_options() const {
    return m_pdb.read_compilation_options();
  }

  assembly::Bytes get_sequence_points(assembly::Token method) const {
    return m_pdb.get_sequence_points(method);
  }

private:
  std::string m_file;
  assembly::Pdb m_pdb;
  std::vector<Source> m_sources;
};

} // namespace td::fingerprint
