#include "td/base/repository_path.hpp"

#include "td/base/error.hpp"

namespace td {

RepositoryPath::RepositoryPath(std::string text) : m_text(std::move(text)) {
  if (!is_valid(m_text)) {
    throw Error(m_text + " is outside the repository");
  }
}

bool RepositoryPath::is_valid(std::string_view text) {
  return !text.starts_with('/') && text != ".." && !text.starts_with("../") && !text.ends_with("/..") &&
         text.find("/../") == std::string_view::npos;
}

RepositoryPath RepositoryPath::operator/(const RepositoryPath& child) const {
  return RepositoryPath(m_text + "/" + child.m_text);
}

} // namespace td
