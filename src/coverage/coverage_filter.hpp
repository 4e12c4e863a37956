#pragma once

#include "coverage_settings.hpp"

#include <memory>

namespace td::coverage {

// Decides which code belongs in a report.
class CoverageFilter {
public:
  // `excluded_paths` are td's patterns for paths relative to `root`. Throws an Error that names an invalid
  // regular expression in `settings`.
  CoverageFilter(CoverageSettings settings, fs::path root, StringList excluded_paths);
  ~CoverageFilter();

  const CoverageSettings& get_settings() const { return m_settings; }

  bool includes_assembly(const fs::path& assembly) const;
  // `type_name` is a CLR name, such as "Shop.Outer+Inner". The filters of its enclosing types apply too.
  bool includes_type(const std::string& assembly_name, const std::string& type_name) const;
  bool includes_method(const std::string& type_name, std::string_view method_name) const;
  // `path` is relative to the repository root. Returns false for a generated or missing file.
  bool includes_file(const std::string& path) const;
  // Returns true if the attribute type `full_name` excludes the code that has it.
  bool is_exclusion_attribute(const std::string& full_name) const;

private:
  struct Expressions;

  CoverageSettings m_settings;
  fs::path m_root;
  StringList m_excluded_paths;
  std::unique_ptr<Expressions> m_expressions;
};

} // namespace td::coverage
