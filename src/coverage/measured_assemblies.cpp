#include "measured_assemblies.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/coverage/diff_coverage.hpp"

#include <algorithm>

namespace td::coverage {

namespace {

bool is_test_project(const msbuild::Project& project) {
  return std::ranges::any_of(project.targets, [](const msbuild::Target& target) {
    return target.is_test || equals_ignoring_case(target.get_property("IsTestProject"), "true");
  });
}

// Returns `project` and the projects that it references, directly or not.
std::set<fs::path> find_reference_closure(const msbuild::Workspace& workspace, const fs::path& project) {
  std::set<fs::path> closure{project};
  for (std::vector<fs::path> pending{project}; !pending.empty();) {
    const auto found = std::ranges::find(workspace.projects, pending.back(), &msbuild::Project::path);
    pending.pop_back();
    if (found != workspace.projects.end()) {
      std::ranges::copy_if(found->references, std::back_inserter(pending),
                           [&](const fs::path& reference) { return closure.insert(reference).second; });
    }
  }
  return closure;
}

} // namespace

MeasuredAssemblies::MeasuredAssemblies(const suite::TestSuite& suite, suite::CurrentBuild& build,
                                       const git::ChangedLines& changed_lines,
                                       const StringList& excluded_paths)
    : m_suite(suite), m_build(build), m_changed_lines(changed_lines), m_modules(suite.modules.size()) {
  for (const msbuild::Project& project : suite.workspace.projects) {
    if (!project.targets.empty() && !is_test_project(project)) {
      m_projects.emplace(project.targets.front().assembly.filename().string(), &project);
    }
  }
  for (std::size_t module = 0; module < m_modules.size(); ++module) {
    const execution::Module& tests = suite.modules[module].tests;
    CoverageSettings settings = read_coverage_settings(tests, suite.arguments);
    const auto filter = std::ranges::find(m_filters, settings, &CoverageFilter::get_settings);
    m_modules[module].filter =
        filter != m_filters.end()
            ? &*filter
            : &m_filters.emplace_back(std::move(settings), suite.repository.get_root(), excluded_paths);
    for (const auto& [file_name, project] : m_projects) {
      if (fs::is_regular_file(tests.target.assembly.parent_path() / file_name)) {
        find_assembly(module, std::string(k_in_output) + file_name);
      }
    }
  }
}

AssemblyCoverage* MeasuredAssemblies::find_assembly(std::size_t module, const std::string& path) {
  const auto [entry, is_new] = m_modules[module].assemblies.try_emplace(path);
  return is_new ? entry->second = load_assembly(module, path) : entry->second;
}

AssemblyCoverage* MeasuredAssemblies::load_assembly(std::size_t module, const std::string& path) {
  ModuleState& state = m_modules[module];
  fingerprint::BuildOutput& output = m_build.get_output(module);
  const fs::path file = output.decode_path(path);
  auto [candidate, end] = m_projects.equal_range(file.filename().string());
  if (candidate == end || !state.filter->includes_assembly(file)) {
    return nullptr;
  }
  const msbuild::Project* project = candidate->second;
  if (std::next(candidate) != end) {
    const std::set<fs::path> closure =
        find_reference_closure(m_suite.workspace, m_suite.modules[module].tests.target.project);
    for (; candidate != end; ++candidate) {
      project = closure.contains(candidate->second->path) ? candidate->second : project;
    }
  }
  state.projects.insert(project);
  fingerprint::AssemblyFingerprint* owner = output.load_assembly(path);
  MeasuredAssembly*& measured = m_index[{owner, state.filter}];
  if (measured == nullptr || owner == nullptr) {
    measured = &m_assemblies.emplace_back(MeasuredAssembly{.project = project});
    try {
      measured->coverage = std::make_unique<AssemblyCoverage>(
          owner != nullptr ? *owner : throw Error("its assembly cannot be read"), file, *project,
          m_suite.repository.get_root(), *state.filter, m_changed_lines);
    } catch (const Error& error) {
      measured->error = error.what();
    }
  }
  return measured->coverage.get();
}

void MeasuredAssemblies::add_unmeasured_tests(std::size_t module, const std::string& reason) {
  m_modules[module].unmeasured_reasons.push_back(reason);
}

// The evaluation in the map does not list the files that were added after it.
std::set<std::string> MeasuredAssemblies::find_changed_sources(const msbuild::Project& project) const {
  std::set<std::string> paths;
  for (const auto& [path, lines] : m_changed_lines) {
    if (project.sources.contains(path) || project.can_include_file(path)) {
      paths.insert(path);
    }
  }
  return paths;
}

void MeasuredAssemblies::add_unknown_project(const msbuild::Project& project, const std::string& reason,
                                             const std::set<std::string>& paths,
                                             SuiteCoverage& result) const {
  for (const std::string& path : paths) {
    if (is_source_code(path) && std::ranges::any_of(m_filters, [&](const CoverageFilter& filter) {
          return filter.includes_file(path);
        })) {
      result.unknown_files.insert(path);
      result.unknown_projects.insert({m_suite.to_relative_path(project.path), reason});
    }
  }
}

// td does not build a project that no test uses, so it matters only if it has changed lines.
void MeasuredAssemblies::add_unreferenced_projects(SuiteCoverage& result) const {
  for (const auto& [file_name, project] : m_projects) {
    const fs::path& file = project->targets.front().assembly;
    if (std::ranges::count(m_assemblies, project, &MeasuredAssembly::project) == 0 &&
        std::ranges::all_of(m_filters,
                            [&](const CoverageFilter& filter) { return filter.includes_assembly(file); })) {
      std::set<std::string> paths = find_changed_sources(*project);
      std::erase_if(paths, [&](const std::string& path) { return result.files.contains(path); });
      add_unknown_project(*project, "no test project has its assembly", paths, result);
    }
  }
}

SuiteCoverage MeasuredAssemblies::compute_coverage() {
  SuiteCoverage result;
  for (MeasuredAssembly& measured : m_assemblies) {
    std::map<std::string, FileCoverage> files;
    try {
      files = measured.coverage ? measured.coverage->compute_files() : files;
    } catch (const Error& error) {
      measured.error = error.what();
    }
    if (!measured.error.empty()) {
      std::set<std::string> paths = find_changed_sources(*measured.project);
      paths.insert(measured.project->sources.begin(), measured.project->sources.end());
      add_unknown_project(*measured.project, measured.error, paths, result);
    }
    for (const ModuleState& module : m_modules) {
      for (const std::string& reason : module.unmeasured_reasons) {
        if (module.projects.contains(measured.project) && !files.empty()) {
          result.unknown_projects.insert({m_suite.to_relative_path(measured.project->path), reason});
          std::ranges::for_each(files, [&](const auto& file) { result.unknown_files.insert(file.first); });
        }
      }
    }
    for (auto& [path, file] : files) {
      merge_file_coverage(std::move(file), result.files[path]);
    }
  }
  add_unreferenced_projects(result);
  return result;
}

} // namespace td::coverage
