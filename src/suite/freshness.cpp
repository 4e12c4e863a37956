// Compares content wherever the build output preserves it. Compares modification times only for other inputs,
// and only if they are meaningful: a fresh checkout makes every file newer than a build restored from an
// artifact.

#include "freshness.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/fingerprint/build_output.hpp"
#include "td/fingerprint/compiled_sources.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::suite {

namespace {

using msbuild::Project;
using msbuild::Target;

[[noreturn]] void reject_build(const std::string& cause) {
  throw Error(fmt::format("--no-build was given, but the build does not match the sources: {}. Build first, "
                          "or omit --no-build.",
                          cause));
}

// Returns the minimum for a missing file.
fs::file_time_type get_write_time(const fs::path& path) {
  std::error_code error;
  return fs::last_write_time(path, error);
}

bool has_same_content(const fs::path& left, const fs::path& right) {
  return fs::is_regular_file(left) && fs::is_regular_file(right) &&
         MappedFile(left).get_bytes() == MappedFile(right).get_bytes();
}

class FreshnessChecker {
public:
  FreshnessChecker(const TestSuite& suite, const std::vector<std::string>& changed_paths, Logger& logger)
      : m_suite(suite), m_logger(logger), m_root(suite.repository.get_root()),
        m_changed_paths(changed_paths.begin(), changed_paths.end()) {
    // A restored evaluation does not list files that are newer than it, and its wildcards match too much.
    const auto has_unlisted_file = [&](const Project& project) {
      return std::ranges::any_of(m_changed_paths, [&](const std::string& path) {
        return !project.sources.contains(path) && !project.copied.contains(path) &&
               project.can_include_file(path) && fs::exists(m_root / path);
      });
    };
    if (suite.is_evaluation_restored && std::ranges::any_of(suite.workspace.projects, has_unlisted_file)) {
      m_evaluated = msbuild::evaluate_workspace(m_root, suite.arguments.build);
    }
  }

  void check_module(const TestModule& module) {
    const fs::path& tests = module.tests.target.assembly;
    if (!fs::exists(tests)) {
      reject_build(fmt::format("{} is missing", m_suite.to_relative_path(tests)));
    }
    // The copies beside the tests are the ones that run.
    std::vector<const Target*> targets;
    for (const Project& project : get_projects()) {
      const fs::path copy = project.targets.empty()
                                ? fs::path()
                                : tests.parent_path() / project.targets.front().assembly.filename();
      if (!fs::is_regular_file(copy)) {
        continue;
      }
      const Target& target = find_target(project, copy, module.tests.target.framework);
      targets.push_back(&target);
      if (m_checked.insert(m_cache.hash_file(copy)).second) {
        check_sources(project, target, copy);
        check_resources(target, copy);
        check_build_files(project, copy);
      }
    }
    check_copied_files(targets, tests);
  }

private:
  const std::vector<Project>& get_projects() const {
    return m_evaluated ? m_evaluated->projects : m_suite.workspace.projects;
  }

  // Returns the target framework of `project` that `copy` was built for.
  static const Target& find_target(const Project& project, const fs::path& copy,
                                   const std::string& framework) {
    auto found = std::ranges::find_if(project.targets, [&](const Target& target) {
      return project.targets.size() == 1 || has_same_content(target.assembly, copy);
    });
    if (found == project.targets.end()) {
      found = std::ranges::find(project.targets, framework, &Target::framework);
    }
    return found == project.targets.end() ? project.targets.front() : *found;
  }

  [[noreturn]] void reject_changed(const std::string& path, const fs::path& assembly) const {
    reject_build(fmt::format("{} has changed since {} was built", path, m_suite.to_relative_path(assembly)));
  }

  // Returns true if `path` was written after `built`, and not by a checkout of all the sources.
  bool is_edited_after(const std::string& path, fs::file_time_type built) const {
    const auto has_older_source = [&](const Project& project) {
      return std::ranges::any_of(project.sources, [&](const std::string& source) {
        const fs::file_time_type written = get_write_time(m_root / source);
        return written != fs::file_time_type::min() && written <= built;
      });
    };
    return get_write_time(m_root / path) > built && std::ranges::any_of(get_projects(), has_older_source);
  }

  void check_sources(const Project& project, const Target& target, const fs::path& assembly) const {
    const fingerprint::ProjectSources sources{m_suite.to_relative_path(project.path.parent_path()),
                                              project.sources, m_changed_paths};
    const std::optional<fingerprint::CompiledSources> compiled =
        fingerprint::read_compiled_sources(assembly, m_root, sources);
    if (!compiled) {
      m_logger.print_warning(
          fmt::format("{} has no portable PDB, so td cannot tell whether it matches the sources",
                      assembly.filename().string()));
      return;
    }
    if (compiled->changed) {
      reject_changed(*compiled->changed, assembly);
    }
    const std::string language = project.path.extension().string().substr(0, 3); // ".cs" of ".csproj".
    for (const std::string& path : m_changed_paths) {
      if (project.build_files.contains(path) && !has_same_options(target, *compiled)) {
        reject_changed(path, assembly);
      }
      // The source may belong to another target framework.
      const auto compiles_path = [&](const Target& other) {
        const auto documents = fingerprint::read_compiled_sources(other.assembly, m_root, sources);
        return !documents || documents->paths.contains(path) || documents->changed == path;
      };
      if (path.ends_with(language) && project.sources.contains(path) && !compiled->paths.contains(path) &&
          fs::exists(m_root / path) && std::ranges::none_of(project.targets, compiles_path)) {
        reject_build(
            fmt::format("{} is not in the build of {}", path, m_suite.to_relative_path(project.path)));
      }
    }
  }

  // Targets and the build's command line may define more symbols than the evaluation shows.
  static bool has_same_options(const Target& target, const fingerprint::CompiledSources& compiled) {
    if (!compiled.defined_symbols) {
      return true;
    }
    const auto is_defined = [&](const std::string& symbol) {
      return symbol == "TRACE" || compiled.defined_symbols->contains(symbol) ||
             symbol.find_first_of(" -.=") != std::string::npos;
    };
    return std::ranges::all_of(split(replace_all(target.get_property("DefineConstants"), ",", ";"), ';'),
                               is_defined) &&
           compiled.checks_overflow ==
               equals_ignoring_case(target.get_property("CheckForOverflowUnderflow"), "true");
  }

  void check_resources(const Target& target, const fs::path& assembly) const {
    const fs::file_time_type built = get_write_time(assembly);
    std::set<std::string> candidates;
    for (const std::string& path : target.embedded_resources) {
      const bool is_edited = is_edited_after(path, built);
      if (is_edited || m_changed_paths.contains(path)) {
        candidates.insert(path);
      }
      // A deleted or renamed entry of a .resx file does not show in the comparison below.
      if (is_edited && path.ends_with(".resx") && !fs::path(path).stem().has_extension()) {
        reject_changed(path, assembly);
      }
    }
    for (const std::string& path : fingerprint::find_missing_resources(assembly, m_root, candidates)) {
      // SatelliteResourceLanguages may exclude a culture.
      const std::string culture = fs::path(path).stem().extension().string();
      if (culture.empty() || !path.ends_with(".resx") ||
          fs::exists(assembly.parent_path() / culture.substr(1))) {
        reject_changed(path, assembly);
      }
    }
  }

  // MSBuild compiles a project again if any of its build files is newer than the assembly.
  void check_build_files(const Project& project, const fs::path& assembly) const {
    fs::file_time_type built = get_write_time(assembly);
    if (project.targets.size() > 1) { // An import may belong to one target framework only.
      for (const Target& target : project.targets) {
        built = std::max(built, get_write_time(target.assembly));
      }
    }
    for (const std::string& path : project.build_files) {
      if (is_edited_after(path, built)) {
        reject_build(fmt::format("{} is newer than {}", path, m_suite.to_relative_path(assembly)));
      }
    }
  }

  void check_copied_files(const std::vector<const Target*>& targets, const fs::path& tests) const {
    // Of several files with one destination, the build copies one.
    std::map<fs::path, std::vector<std::string>> sources_by_copy;
    for (const Target* target : targets) {
      for (const auto& [source, destination] : target->copied_files) {
        const fs::path copy = (tests.parent_path() / destination).lexically_normal();
        // A reference's files need not be copied on to the test project.
        const bool is_expected =
            target->assembly == tests ||
            (fs::exists(target->assembly) && !fs::exists(target->assembly.parent_path() / destination));
        if (get_relative_path(m_root, copy) &&
            (fs::exists(copy) || (is_expected && fs::exists(m_root / source)))) {
          sources_by_copy[copy].push_back(source);
        }
      }
    }
    for (const auto& [copy, sources] : sources_by_copy) {
      // A test or a CI step may have rewritten the copy, so only a source that changed is compared.
      const auto changed = std::ranges::find_if(sources, [&, &copy = copy](const std::string& source) {
        return m_changed_paths.contains(source) ||
               is_edited_after(source, get_write_time(fs::exists(copy) ? copy : tests));
      });
      if (changed != sources.end() &&
          std::ranges::none_of(sources, [&, &copy = copy](const std::string& source) {
            return has_same_content(m_root / source, copy);
          })) {
        reject_build(fmt::format("{} differs from its copy {}", *changed, m_suite.to_relative_path(copy)));
      }
    }
  }

  const TestSuite& m_suite;
  Logger& m_logger;
  const fs::path& m_root;
  std::set<std::string> m_changed_paths;
  std::optional<msbuild::Workspace> m_evaluated;
  fingerprint::AssemblyCache m_cache{fingerprint::Checkout()};
  std::set<Hash> m_checked;
};

} // namespace

void require_fresh_build(const TestSuite& suite, const std::vector<const TestModule*>& modules,
                         const std::vector<std::string>& changed_paths, Logger& logger) {
  FreshnessChecker checker(suite, changed_paths, logger);
  for (const TestModule* module : modules) {
    checker.check_module(*module);
  }
}

} // namespace td::suite
