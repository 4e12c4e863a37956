#pragma once

#include "assembly_coverage.hpp"
#include "td/suite/current_build.hpp"

#include <deque>

namespace td::coverage {

// The assemblies that the test modules of a suite can cover, and what is unknown about them.
class MeasuredAssemblies {
public:
  // All modules of `suite` must be built. The first three arguments must outlive this object. Throws Error if
  // a module's coverage settings are invalid.
  MeasuredAssemblies(const suite::TestSuite& suite, suite::CurrentBuild& build,
                     const git::ChangedLines& changed_lines, const StringList& excluded_paths);

  // Returns the assembly that has the Dependency::path `path` in `module`, or null if it has no lines in the
  // report.
  AssemblyCoverage* find_assembly(std::size_t module, const std::string& path);

  // Records that some tests of `module` were not measured, which leaves each project that it uses unknown.
  void add_unmeasured_tests(std::size_t module, const std::string& reason);

  SuiteCoverage compute_coverage();

private:
  struct ModuleState {
    const CoverageFilter* filter = nullptr;
    std::map<std::string, AssemblyCoverage*> assemblies; // By Dependency::path.
    std::set<const msbuild::Project*> projects;
    std::vector<std::string> unmeasured_reasons;
  };

  struct MeasuredAssembly {
    const msbuild::Project* project = nullptr;
    std::unique_ptr<AssemblyCoverage> coverage; // Null if `error` is set.
    std::string error;
  };

  AssemblyCoverage* load_assembly(std::size_t module, const std::string& path);
  // Names `project` as unknown in `result`, with those of `paths` that a report would include.
  void add_unknown_project(const msbuild::Project& project, const std::string& reason,
                           const std::set<std::string>& paths, SuiteCoverage& result) const;
  std::set<std::string> find_changed_sources(const msbuild::Project& project) const;
  void add_unreferenced_projects(SuiteCoverage& result) const;

  const suite::TestSuite& m_suite;
  suite::CurrentBuild& m_build;
  const git::ChangedLines& m_changed_lines;
  std::deque<CoverageFilter> m_filters; // One for each distinct CoverageSettings.
  // The projects that are not test projects, by the file name of their assembly.
  std::multimap<std::string, const msbuild::Project*> m_projects;
  std::vector<ModuleState> m_modules;
  std::deque<MeasuredAssembly> m_assemblies;
  std::map<std::pair<const fingerprint::AssemblyFingerprint*, const CoverageFilter*>, MeasuredAssembly*>
      m_index;
};

} // namespace td::coverage
