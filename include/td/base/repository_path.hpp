#pragma once

#include "td/base/files.hpp"

#include <compare>
#include <string>
#include <string_view>

namespace td {

// A path relative to the repository root, with forward slashes. It has no ".." component, so it cannot refer
// to a file outside the root except through a symbolic link.
class RepositoryPath {
public:
  // Throws Error unless is_valid(text).
  explicit RepositoryPath(std::string text);

  // Returns true if `text` is relative and has no ".." component.
  static bool is_valid(std::string_view text);

  const std::string& to_string() const { return m_text; }
  fs::path to_absolute(const fs::path& root) const { return root / m_text; }

  // Returns the path of `child`, which is relative to this directory, such as a file in a submodule.
  RepositoryPath operator/(const RepositoryPath& child) const;
  auto operator<=>(const RepositoryPath&) const = default;

private:
  std::string m_text;
};

} // namespace td
