#pragma once

#include "imports.hpp"

#include <memory>

namespace td::analysis {

// Follows base types, interfaces and attributes through the first-party and package assemblies in a
// directory.
class TypeHierarchy {
public:
  explicit TypeHierarchy(fs::path directory) : m_directory(std::move(directory)) {}

  // Returns the user-defined types of `assembly` for which one of `patterns` may occur in the full name of
  // the type, of an ancestor or of an attribute of those.
  std::vector<Token> find_matching_types(AssemblyFingerprint& assembly,
                                         const std::vector<std::string>& patterns);

private:
  struct Library {
    explicit Library(const fs::path& path);

    MappedFile file;
    assembly::Image image;
    std::map<std::string, Token> types; // By full name.
  };

  // Returns null if the directory has no assembly `name`.
  const Library* find_library(std::string_view name);
  bool may_match(const Metadata& metadata, Token type, const std::vector<std::string>& patterns);

  fs::path m_directory;
  std::map<std::string, std::unique_ptr<Library>, std::less<>> m_libraries;
};

} // namespace td::analysis
