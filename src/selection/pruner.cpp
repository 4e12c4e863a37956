#include "td/selection/pruner.hpp"

#include "td/base/text.hpp"

#include <algorithm>
#include <array>

namespace td::selection {

namespace {

std::string_view get_file_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

// Returns the directories above `path`, the innermost first, without the root.
std::vector<std::string_view> get_parent_directories(std::string_view path) {
  std::vector<std::string_view> directories;
  while (path.find('/') != std::string_view::npos) {
    directories.push_back(path = path.substr(0, path.rfind('/')));
  }
  return directories;
}

bool is_documentation(const std::string& path) {
  const std::string name = to_lower(get_file_name(path));
  const auto has_any_suffix = [&](std::initializer_list<std::string_view> suffixes) {
    return std::ranges::any_of(suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
  };
  const std::string stem = name.ends_with(".txt") ? name.substr(0, name.size() - 4) : name;
  const bool is_notice = stem == "license" || stem == "licence" || stem == "notice" || stem == "readme" ||
                         stem == "changelog" || stem == "authors";
  const bool is_in_docs = to_lower(path).starts_with("docs/") || to_lower(path).starts_with("doc/");
  return is_notice || has_any_suffix({".md", ".markdown", ".rst", ".adoc"}) ||
         (is_in_docs && has_any_suffix({".png", ".jpg", ".jpeg", ".gif", ".svg"}));
}

// Returns true for the settings of git, editors, linters and hosting services.
bool is_tool_configuration(const std::string& path) {
  static const std::set<std::string, std::less<>> k_names{".editorconfig",      ".git-blame-ignore-revs",
                                                          ".gitattributes",     ".gitignore",
                                                          ".globalconfig",      ".mailmap",
                                                          "codeowners",         "dependabot.yml",
                                                          "funding.yml",        "renovate.json",
                                                          "stylecop.json",      ".pre-commit-config.yaml",
                                                          ".markdownlint.json", "codecov.yml",
                                                          ".codecov.yml"};
  const std::string lower = to_lower(path);
  return k_names.contains(get_file_name(lower)) || lower.ends_with(".dotsettings") ||
         lower.ends_with(".ruleset") || lower.starts_with(".vscode/") || lower.starts_with(".idea/") ||
         lower.starts_with(".github/issue_template/");
}

// Returns true for the files that dotnet, git or td find by their name or directory, without a project item.
bool is_implicit_input(const std::string& path) {
  constexpr std::array k_suffixes{"/.editorconfig",
                                  "/.gitattributes",
                                  "/.gitignore",
                                  "/.gitmodules",
                                  "/.globalconfig",
                                  "/bundleconfig.json",
                                  "/global.json",
                                  "/dotnet-tools.json",
                                  "/launchsettings.json",
                                  "/libman.json",
                                  "/nuget.config",
                                  "/td.json",
                                  "/version.json",
                                  "/gitversion.yml",
                                  ".lock.json",
                                  ".props",
                                  ".rsp",
                                  ".ruleset",
                                  ".runsettings",
                                  ".sln",
                                  ".slnx",
                                  ".snk",
                                  ".targets",
                                  ".razor.css",
                                  ".razor.js",
                                  ".cshtml.css",
                                  ".cshtml.js"};
  const std::string lower = "/" + to_lower(path);
  return lower.find("/wwwroot/") != std::string::npos ||
         std::ranges::any_of(k_suffixes, [&](std::string_view suffix) { return lower.ends_with(suffix); });
}

// Returns true for the files that the SDK itself puts into an output directory.
bool is_standard_output(std::string_view name) {
  constexpr std::array k_suffixes{".dll", ".pdb", ".so", ".deps.json", ".runtimeconfig.json"};
  return std::ranges::any_of(k_suffixes, [&](std::string_view suffix) { return name.ends_with(suffix); });
}

// Returns true if `dependency` depends on the content of a file, or on a directory listing, that existed.
bool is_content_read(const Dependency& dependency) {
  return dependency.checksum != k_absent &&
         (dependency.kind == DependencyKind::file || dependency.kind == DependencyKind::directory ||
          dependency.kind == DependencyKind::content || dependency.kind == DependencyKind::keyed_file ||
          (dependency.path.starts_with(k_in_repository) && is_assembly_kind(dependency.kind) &&
           !is_definition_kind(dependency.kind)));
}

// Returns the paths that `dependencies` refer to. An assembly with a method or type among them also has a
// dependency of DependencyKind::assembly, which represents them.
std::set<std::string_view> get_dependency_paths(Pruner::Dependencies dependencies) {
  std::set<std::string_view> paths;
  for (const Dependency* dependency : dependencies) {
    // The existence of a directory does not depend on the files in it.
    const bool is_directory =
        dependency->kind == DependencyKind::presence && dependency->checksum == k_is_directory;
    if (!is_definition_kind(dependency->kind) && !is_directory && !is_marker(dependency->kind)) {
      paths.insert(dependency->path);
    }
  }
  return paths;
}

} // namespace

Pruner::Pruner(std::vector<ProjectView> projects, Rules rules,
               std::function<bool(const std::string&)> is_tracked)
    : m_projects(std::move(projects)), m_rules(std::move(rules)), m_is_tracked(std::move(is_tracked)) {
  for (std::size_t index = 0; index < m_projects.size(); ++index) {
    for (const std::string& directory : m_projects[index].output_directories) {
      m_output_owners[std::string(k_in_repository) + directory].push_back(index);
    }
    for (const std::string& name : m_projects[index].assembly_names) {
      m_output_owners[name].push_back(index);
    }
  }
}

const Pruner::PathUsage& Pruner::classify_path(const std::string& path) {
  const auto [entry, is_new] = m_paths.try_emplace(path);
  if (is_new) {
    for (std::size_t index = 0; index < m_projects.size(); ++index) {
      if (m_projects[index].is_input(path)) {
        entry->second.consumers.push_back(index);
      }
    }
    const auto may_use_path = [&](const ProjectView& project) { return project.may_use_path(path); };
    entry->second.is_irrelevant =
        entry->second.consumers.empty() &&
        (matches_path(m_rules.no_build, path) ||
         (is_documentation(path) && std::ranges::none_of(m_projects, may_use_path)));
  }
  return entry->second;
}

bool Pruner::is_unaccounted(const std::string& path) {
  return classify_path(path).consumers.empty() && !classify_path(path).is_irrelevant;
}

bool Pruner::may_configure_external_process(const std::string& path) {
  return !is_documentation(path) && !is_tool_configuration(path) && is_unaccounted(path);
}

std::optional<std::string> Pruner::suggest_no_build_pattern(const std::string& path) {
  const auto may_use_path = [&](const ProjectView& project) { return project.may_use_path(path); };
  if (!is_unaccounted(path) || is_implicit_input(path) || std::ranges::any_of(m_projects, may_use_path)) {
    return std::nullopt;
  }
  std::string pattern = path;
  for (const std::string_view directory : get_parent_directories(path)) {
    const std::string prefix = std::string(directory) + "/";
    if (std::ranges::any_of(m_projects, [&](const ProjectView& project) {
          return (project.directory + "/").starts_with(prefix);
        })) {
      break;
    }
    pattern = directory;
  }
  return pattern;
}

Pruner Pruner::add_no_build_patterns(const std::set<std::string>& patterns) const {
  Rules rules = m_rules;
  rules.no_build.insert(rules.no_build.end(), patterns.begin(), patterns.end());
  return {m_projects, std::move(rules), m_is_tracked};
}

std::set<std::size_t> Pruner::find_output_owners(const std::set<std::string_view>& paths) const {
  std::set<std::size_t> projects;
  for (const std::string_view encoded_path : paths) {
    std::vector<std::string_view> names = get_parent_directories(encoded_path);
    names.insert(names.end(), {encoded_path, get_file_name(encoded_path)});
    for (const std::string_view name : names) {
      if (const auto found = m_output_owners.find(name); found != m_output_owners.end()) {
        projects.insert(found->second.begin(), found->second.end());
      }
    }
  }
  return projects;
}

void Pruner::add_producers(const Dependency& dependency, std::set<std::size_t>& producers) const {
  const auto add_if = [&](const auto& predicate) {
    for (std::size_t index = 0; index < m_projects.size(); ++index) {
      if (predicate(m_projects[index])) {
        producers.insert(index);
      }
    }
  };
  if (dependency.path.starts_with(k_in_output)) {
    const std::string name(get_file_name(dependency.path));
    if (is_standard_output(name) || std::ranges::any_of(m_projects, [&](const ProjectView& project) {
          return project.copied_names.contains(name);
        })) {
      return;
    }
  } else if (dependency.path.starts_with(k_in_repository) && find_output_owners({dependency.path}).empty()) {
    const std::string path = dependency.path.substr(k_in_repository.size());
    // An untracked file may be published or packed from any project. A tracked one may be regenerated.
    const bool is_untracked =
        m_is_tracked && !m_is_tracked(path) && !("/" + path + "/").starts_with("/.git/");
    add_if([&](const ProjectView& project) {
      return is_untracked || project.directory == "." || path.starts_with(project.directory + "/");
    });
  }
  add_if([](const ProjectView& project) { return project.has_writing_targets; });
}

std::set<std::size_t> Pruner::find_producers(Dependencies dependencies) const {
  std::set<std::size_t> producers;
  std::set<std::string_view> seen;
  for (const Dependency* dependency : dependencies) {
    if (is_content_read(*dependency) && seen.insert(dependency->path).second) {
      add_producers(*dependency, producers);
    }
  }
  return producers;
}

std::set<std::size_t> Pruner::add_references(std::set<std::size_t> projects) const {
  for (std::vector<std::size_t> pending(projects.begin(), projects.end()); !pending.empty();) {
    const ProjectView& next = m_projects[pending.back()];
    pending.pop_back();
    std::ranges::copy_if(next.references, std::back_inserter(pending),
                         [&](std::size_t index) { return projects.insert(index).second; });
  }
  return projects;
}

std::set<std::size_t> Pruner::add_plugin_projects(std::set<std::size_t> projects,
                                                  Dependencies dependencies) const {
  const std::set<std::size_t> referenced = add_references(projects);
  std::set<std::size_t> used = find_output_owners(get_dependency_paths(dependencies));
  std::ranges::copy_if(find_producers(dependencies), std::inserter(used, used.end()),
                       [&](std::size_t index) { return m_projects[index].is_built_by_command; });
  std::ranges::set_difference(used, referenced, std::inserter(projects, projects.end()));
  return projects;
}

bool Pruner::is_affected(const std::vector<std::string>& changed_paths, std::size_t project,
                         Dependencies dependencies) {
  if (std::ranges::any_of(changed_paths, [&](const std::string& path) { return is_unaccounted(path); })) {
    return true;
  }
  const std::set<std::string_view> dependency_paths = get_dependency_paths(dependencies);
  std::set<std::size_t> used = find_output_owners(dependency_paths);
  used.merge(find_producers(dependencies));
  used.insert(project);
  const std::set<std::size_t> needed = add_references(std::move(used));
  const auto is_relevant = [&](const std::string& path) {
    const std::vector<std::size_t>& consumers = classify_path(path).consumers;
    const std::string encoded_path = std::string(k_in_repository) + path;
    // A new file changes the entries of its directory, and may create a directory that was absent.
    const auto is_dependency = [&](std::string_view directory) {
      return dependency_paths.contains(directory == "repo" ? "repo/." : directory);
    };
    // An edited target may write a file that the traces found absent.
    const auto has_edited_target = [&](const ProjectView& view) {
      return view.has_writing_targets && view.build_files.contains(path);
    };
    return dependency_paths.contains(encoded_path) || std::ranges::any_of(m_projects, has_edited_target) ||
           std::ranges::any_of(get_parent_directories(encoded_path), is_dependency) ||
           std::ranges::any_of(needed, [&](std::size_t index) {
             const ProjectView& view = m_projects[index];
             // A trace identifies a copied file only by its path in the output directory.
             return view.may_use_path(path) || std::ranges::binary_search(consumers, index);
           });
  };
  return std::ranges::any_of(changed_paths, is_relevant) ||
         std::ranges::any_of(needed, [&](std::size_t index) {
           return m_projects[index].has_hidden_inputs && m_projects[index].has_hidden_inputs();
         });
}

} // namespace td::selection
