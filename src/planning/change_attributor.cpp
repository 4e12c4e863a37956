#include "change_attributor.hpp"

#include "td/base/error.hpp"

#include <algorithm>
#include <iterator>

namespace td::planning {

namespace {

std::string_view get_file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Returns true if `dependency` is on one of `paths`, on a directory that contains one, or on a copy of one.
bool matches_any_path(const Dependency& dependency, const std::set<std::string>& paths) {
  if (dependency.path.starts_with(k_in_output)) {
    return std::ranges::count(paths, get_file_name(dependency.path), get_file_name) > 0;
  }
  const std::string path = dependency.path.substr(k_in_repository.size());
  const auto next = paths.lower_bound(path + '/');
  return paths.contains(path) || (next != paths.end() && next->starts_with(path + '/'));
}

} // namespace

ChangeAttributor::ChangeAttributor(const suite::TestSuite& suite, const MapContents& map,
                                   suite::CurrentBuild& build, selection::Pruner& pruner,
                                   const std::vector<std::string>& branch_changes,
                                   const std::set<std::string>& changes_since_recording)
    : m_suite(suite), m_map(map), m_build(build), m_pruner(pruner),
      m_branch_paths(branch_changes.begin(), branch_changes.end()) {
  std::ranges::set_difference(changes_since_recording, m_branch_paths,
                              std::inserter(m_base_paths, m_base_paths.end()));
  m_origins.resize(has_base_changes() ? map.dependencies.size() : 0);
}

selection::OriginQueries ChangeAttributor::make_queries(std::size_t module) {
  if (!has_base_changes()) {
    return {[](DependencyId) { return Origin::branch; }, [](const std::string&) { return Origin::branch; }};
  }
  return {[this, module](DependencyId id) {
            std::optional<Origin>& origin = m_origins[id];
            return origin ? *origin : origin.emplace(attribute_dependency(module, m_map.dependencies[id]));
          },
          [this, module](const std::string& class_name) { return attribute_class(module, class_name); }};
}

ChangeAttributor::Origin ChangeAttributor::attribute_dependency(std::size_t module,
                                                                const Dependency& dependency) {
  if (is_assembly_kind(dependency.kind)) {
    return attribute_code(module, dependency);
  }
  if (dependency.kind == DependencyKind::unaccounted_files) {
    const auto is_unaccounted = [&](const std::string& path) {
      return m_pruner.may_configure_external_process(path);
    };
    return std::ranges::any_of(m_branch_paths, is_unaccounted) ? Origin::branch : Origin::base;
  }
  if (dependency.kind == DependencyKind::project_sources) {
    const auto is_changed = [&](const msbuild::Project& project) {
      return has_changed_input(project, m_branch_paths);
    };
    return std::ranges::any_of(m_suite.workspace.projects, is_changed) ? Origin::unknown : Origin::base;
  }
  if (!dependency.path.starts_with(k_in_output) && !dependency.path.starts_with(k_in_repository)) {
    return Origin::unknown;
  }
  const std::optional<Origin> origin = attribute_file(dependency);
  // The build generates any other file, or takes it from a package.
  return origin ? *origin
                : attribute_project(
                      m_suite.workspace.projects[m_suite.find_project_index(m_suite.modules[module])]);
}

std::optional<ChangeAttributor::Origin> ChangeAttributor::attribute_file(const Dependency& dependency) const {
  if (matches_any_path(dependency, m_branch_paths)) {
    return Origin::branch;
  }
  return matches_any_path(dependency, m_base_paths) ? std::optional(Origin::base) : std::nullopt;
}

ChangeAttributor::Origin ChangeAttributor::attribute_code(std::size_t module, const Dependency& dependency) {
  if (is_method_kind(dependency.kind) || is_type_kind(dependency.kind)) {
    const SourceOrigins& origins = load_source_origins(module, dependency.path);
    if (const auto method = origins.by_method_key.find(dependency.key);
        method != origins.by_method_key.end()) {
      return method->second;
    }
    // A method may be removed, or have no line of its own.
    if (const auto type = origins.by_outer_type_name.find(selection::get_outer_type_name(dependency.name));
        type != origins.by_outer_type_name.end()) {
      return type->second;
    }
  }
  const auto project =
      std::ranges::find_if(m_suite.workspace.projects, [&](const msbuild::Project& candidate) {
        return !candidate.targets.empty() &&
               candidate.targets.front().assembly.filename() == get_file_name(dependency.path);
      });
  return project == m_suite.workspace.projects.end() ? Origin::unknown : attribute_project(*project);
}

ChangeAttributor::Origin ChangeAttributor::attribute_class(std::size_t module,
                                                           const std::string& class_name) {
  const SourceOrigins& origins = load_source_origins(
      module, std::string(k_in_output) + m_suite.modules[module].tests.target.assembly.filename().string());
  const auto type = origins.by_outer_type_name.find(selection::get_outer_class_name(class_name));
  return type == origins.by_outer_type_name.end() ? Origin::unknown : type->second;
}

ChangeAttributor::Origin ChangeAttributor::attribute_project(const msbuild::Project& project) {
  if (!has_changed_input(project, m_branch_paths)) {
    return Origin::base;
  }
  return has_changed_input(project, m_base_paths) ? Origin::unknown : Origin::branch;
}

bool ChangeAttributor::has_changed_input(const msbuild::Project& project, const Paths& paths) {
  // The entry exists before the recursion, which ends it in a cycle.
  const auto [entry, is_new] = m_has_changed_input.try_emplace({&project, &paths});
  if (is_new) {
    const auto is_input = [&](const std::string& path) {
      return project.sources.contains(path) || project.build_files.contains(path) ||
             project.copied.contains(path) || project.can_include_file(path);
    };
    const auto is_changed_reference = [&](const msbuild::Project& other) {
      return std::ranges::count(project.references, other.path) > 0 && has_changed_input(other, paths);
    };
    entry->second = std::ranges::any_of(paths, is_input) ||
                    std::ranges::any_of(m_suite.workspace.projects, is_changed_reference);
  }
  return entry->second;
}

const ChangeAttributor::SourceOrigins& ChangeAttributor::load_source_origins(std::size_t module,
                                                                             const std::string& path) {
  fingerprint::BuildOutput& output = m_build.get_output(module);
  try {
    const auto [entry, is_new] = m_source_origins.try_emplace(output.load_assembly(path));
    if (is_new) {
      Paths files = m_base_paths;
      files.insert(m_branch_paths.begin(), m_branch_paths.end());
      for (const fingerprint::SourceMethod& method : output.find_source_methods(path, files)) {
        const Origin origin = m_branch_paths.contains(method.file) ? Origin::branch : Origin::base;
        entry->second.by_method_key.emplace(method.key, origin);
        Origin& type_origin =
            entry->second.by_outer_type_name
                .try_emplace(std::string(selection::get_outer_type_name(method.label)), origin)
                .first->second;
        // The files of a partial type may have different origins.
        type_origin = type_origin == origin ? origin : Origin::unknown;
      }
    }
    return entry->second;
  } catch (const Error&) {
    return m_source_origins[nullptr]; // The assembly has no portable PDB.
  }
}

} // namespace td::planning
