#pragma once

#include "coverage_filter.hpp"
#include "td/fingerprint/assembly_fingerprint.hpp"
#include "td/fingerprint/debug_symbols.hpp"
#include "td/git/changed_lines.hpp"
#include "td/model/line_coverage.hpp"

namespace td::coverage {

// Accumulates the hit flags of one build of an assembly, and converts them to lines.
class AssemblyCoverage {
public:
  // `owner` is the file `path`, which `project` of the repository at `root` built. The arguments must outlive
  // this object. Throws an Error that gives the reason if the lines of the assembly cannot be determined.
  AssemblyCoverage(fingerprint::AssemblyFingerprint& owner, const fs::path& path,
                   const msbuild::Project& project, const fs::path& root, const CoverageFilter& filter,
                   const git::ChangedLines& changed_lines);

  fingerprint::AssemblyFingerprint& get_fingerprint() const { return m_owner; }
  // Returns true if `method` has a changed line, so that the classes that cover it are needed.
  bool is_changed(assembly::Token method) const { return m_changed_methods.contains(method); }

  // Adds `flags`, which belong to the assembly::ProbeLayout of `method`. `class_labels` describe the test
  // classes that set them.
  void add_flags(assembly::Token method, const std::string& flags, const std::set<std::string>& class_labels);

  // Returns the coverage of each included source file by path. Throws Error if the assembly is malformed.
  std::map<std::string, FileCoverage> compute_files() const;

private:
  void find_changed_methods();

  fingerprint::AssemblyFingerprint& m_owner;
  const CoverageFilter& m_filter;
  const git::ChangedLines& m_changed_lines;
  std::string m_assembly_name;
  fingerprint::DebugSymbols m_symbols;
  std::vector<std::string> m_document_paths; // Empty for a document that is not included.
  std::vector<std::string> m_flags;          // By row. Empty for a method that did not run.
  // For each changed method, the labels of the classes by the flags that they set.
  std::map<assembly::Token, std::map<std::string, std::set<std::string>>> m_changed_methods;
};

} // namespace td::coverage
