#include "td/suite/project_graph.hpp"

#include "tracked_files.hpp"

#include <algorithm>

namespace td::suite {

namespace {

bool is_source_file(const fs::path& path) {
  constexpr std::array k_extensions{".cs", ".vb", ".razor", ".cshtml", ".resx"};
  return std::ranges::count(k_extensions, path.extension()) > 0;
}

selection::ProjectView make_project_view(const TestSuite& suite, const msbuild::Project& project,
                                         const std::map<fs::path, std::size_t>& indices,
                                         const std::shared_ptr<TrackedFiles>& tracked_files) {
  selection::ProjectView view{
      .output_directories = {project.product_directories.begin(), project.product_directories.end()},
      .directory = suite.to_relative_path(project.path.parent_path()),
      .build_files = project.build_files,
      .has_writing_targets = project.has_writing_targets,
      .is_built_by_command =
          project.built_by_command && std::ranges::none_of(project.targets, &msbuild::Target::is_test)};
  for (const fs::path& reference : project.references) {
    if (const auto found = indices.find(reference); found != indices.end()) {
      view.references.push_back(found->second);
    }
  }
  for (const msbuild::Target& target : project.targets) {
    view.output_directories.push_back(suite.to_relative_path(target.assembly.parent_path()));
    view.assembly_names.insert(target.assembly.filename().string());
    for (const auto& [source, destination] : target.copied_files) {
      view.copied_names.insert(fs::path(destination).filename().string());
    }
  }
  view.is_input = [&project,
                   solution = suite.to_relative_path(suite.workspace.entry)](const std::string& path) {
    // The project's wildcards identify a source file that is deleted, or newer than a restored evaluation.
    return project.sources.contains(path) || project.build_files.contains(path) || path == solution ||
           (is_source_file(path) && project.can_include_file(path));
  };
  view.may_use_path = [&project](const std::string& path) {
    return project.copied.contains(path) || project.can_include_file(path);
  };
  view.has_hidden_inputs = [&project, tracked_files, result = std::optional<bool>()]() mutable {
    if (!result) {
      result = project.has_custom_targets || project.has_untracked_inputs ||
               tracked_files->has_untracked_input(project);
    }
    return *result;
  };
  return view;
}

} // namespace

selection::Pruner make_pruner(const TestSuite& suite, const selection::Rules& rules) {
  std::map<fs::path, std::size_t> indices;
  for (const msbuild::Project& project : suite.workspace.projects) {
    indices.emplace(project.path, indices.size());
  }
  const auto tracked_files = std::make_shared<TrackedFiles>(suite.repository, suite.workspace);
  std::vector<selection::ProjectView> views;
  views.reserve(indices.size());
  for (const msbuild::Project& project : suite.workspace.projects) {
    views.push_back(make_project_view(suite, project, indices, tracked_files));
  }
  return {std::move(views), rules,
          [tracked_files](const std::string& path) { return tracked_files->is_tracked(path); }};
}

} // namespace td::suite
