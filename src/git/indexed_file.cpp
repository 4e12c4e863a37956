#include "td/git/indexed_file.hpp"

#include "td/base/error.hpp"
#include "working_tree.hpp"

namespace td::git {

namespace {

std::optional<std::string> read_indexed_blob(const fs::path& root, const std::string& path) {
  const std::unique_ptr<Backend> backend = open_backend(root);
  if (std::optional<std::string> content = backend->read_index_blob(path)) {
    return content;
  }
  for (const Entry& entry : backend->list_index_entries()) {
    if (is_checked_out_submodule(root, entry) && path.starts_with(entry.path + "/")) {
      return read_indexed_blob(root / entry.path, path.substr(entry.path.size() + 1));
    }
  }
  return std::nullopt;
}

} // namespace

std::optional<std::string> read_indexed_file(const fs::path& root, const fs::path& file) {
  std::error_code error;
  const std::optional<std::string> relative_path = get_relative_path(root, fs::weakly_canonical(file, error));
  try {
    return relative_path && !error ? read_indexed_blob(root, *relative_path) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

} // namespace td::git
