#include "backend.hpp"

#include "td/base/error.hpp"

#include <fmt/core.h>

namespace td::git {

std::unique_ptr<Backend> open_backend(const fs::path& root) {
  try {
    return open_libgit2_backend(root);
  } catch (const Error& library_error) {
    try {
      return open_program_backend(root);
    } catch (const Error& program_error) {
      throw Error(fmt::format("{}; {}", library_error.what(), program_error.what()));
    }
  }
}

std::string remove_trailing_slash(std::string_view path) {
  return std::string(path.substr(0, path.size() - (path.ends_with('/') ? 1 : 0)));
}

std::vector<std::string> parse_parents(const std::string& commit, std::string_view header) {
  constexpr std::string_view k_field = "\nparent ";
  header = header.substr(0, header.find("\n\n"));
  std::vector<std::string> parents;
  for (std::size_t offset = header.find(k_field); offset != std::string_view::npos;
       offset = header.find(k_field, offset + 1)) {
    parents.emplace_back(header.substr(offset + k_field.size(), commit.size()));
  }
  return parents;
}

} // namespace td::git
