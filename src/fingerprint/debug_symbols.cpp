#include "td/fingerprint/debug_symbols.hpp"

#include "td/base/text.hpp"

namespace td::fingerprint {

namespace {

std::string read_pdb(const assembly::Image& image, fs::path assembly) {
  const assembly::Bytes embedded = image.get_embedded_pdb();
  return embedded.empty() ? read_file(assembly.replace_extension(".pdb")) : assembly::inflate_pdb(embedded);
}

} // namespace

DebugSymbols::DebugSymbols(const assembly::Image& image, const fs::path& assembly, const fs::path& root)
    : m_file(read_pdb(image, assembly)), m_pdb(m_file) {
  std::map<fs::path, fs::path> physical_directories;
  for (const assembly::Pdb::Document& document : m_pdb.read_documents()) {
    const fs::path file = replace_all(document.path, "\\", "/");
    // A deterministic build writes "/_/" for the repository's root.
    std::optional<std::string> path = get_relative_path(document.path.starts_with("/_/") ? "/_" : root, file);
    // The build may have accessed the repository through a symbolic link.
    if (!path && file.is_absolute()) {
      const auto [directory, is_new] = physical_directories.try_emplace(file.parent_path());
      if (std::error_code error; is_new) {
        directory->second = fs::weakly_canonical(file.parent_path(), error);
      }
      path = get_relative_path(root, directory->second / file.filename());
    }
    m_sources.push_back({std::move(path), document.checksum, file.string()});
  }
}

std::pair<std::string, std::uint32_t> DebugSymbols::find_source_position(assembly::Token method) const {
  const std::optional<assembly::Pdb::SourceLocation> found = m_pdb.find_source_location(method);
  return found ? std::pair(m_sources[found->document].path.value_or(""), found->line)
               : std::pair(std::string(), 0U);
}

} // namespace td::fingerprint
