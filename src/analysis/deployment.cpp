#include "deployment.hpp"

#include "td/assembly/image.hpp"

#include <algorithm>

namespace td::analysis {

std::set<std::string> read_assembly_references(const fs::path& path) {
  const MappedFile file(path);
  const assembly::Image image(file.get_bytes());
  std::set<std::string> names;
  for (const assembly::Token row : image.get_metadata().get_rows(assembly::Table::assembly_ref)) {
    names.emplace(image.get_metadata().get_string(row, assembly::column::assembly_ref_name));
  }
  return names;
}

Deployment::Deployment(const std::vector<LogEntry>& entries, fs::path output_directory)
    : m_output_directory(std::move(output_directory)) {
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::module_loaded && !entry.text.empty()) {
      m_directories.insert(fs::path(entry.text).parent_path());
    }
  }
}

bool Deployment::has_incomplete_assembly(const std::set<std::string_view>& assembly_names) {
  return std::ranges::any_of(assembly_names,
                             [&](std::string_view name) { return is_incomplete(std::string(name)); });
}

bool Deployment::is_incomplete(const std::string& assembly_name) {
  std::set<std::string> visited{assembly_name};
  const auto [result, is_new] = m_results.try_emplace(assembly_name, false);
  for (std::vector<std::string> pending{assembly_name}; is_new && !pending.empty() && !result->second;) {
    const std::string file_name = pending.back() + ".dll";
    pending.pop_back();
    if (fs::is_regular_file(m_output_directory / file_name)) {
      std::ranges::copy_if(read_assembly_references(m_output_directory / file_name),
                           std::back_inserter(pending),
                           [&](const std::string& name) { return visited.insert(name).second; });
    } else {
      result->second = std::ranges::none_of(
          m_directories, [&](const fs::path& directory) { return fs::exists(directory / file_name); });
    }
  }
  return result->second;
}

} // namespace td::analysis
