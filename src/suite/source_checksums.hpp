#pragma once

#include "td/fingerprint/checkout.hpp"
#include "td/selection/rules.hpp"
#include "td/suite/test_suite.hpp"

namespace td::suite {

// Computes the checksums of the sets of files that an untraced process may have been started from.
class SourceChecksums {
public:
  SourceChecksums(const TestSuite& suite, selection::Rules rules, fingerprint::Checkout checkout)
      : m_suite(suite), m_rules(std::move(rules)), m_checkout(std::move(checkout)) {}

  // `dependency` is of DependencyKind::unaccounted_files or DependencyKind::project_sources. Throws Error if
  // git cannot list the files. If one of them is untracked or modified and may contain a secret, the checksum
  // is random: it cannot confirm a guess, and is never valid again.
  Hash compute_checksum(const Dependency& dependency);

private:
  const git::Manifest& get_manifest();
  // Returns the first entry of the manifest whose path is not less than `path`.
  git::Manifest::const_iterator find_first_file(const std::string& path);
  Hash sum_files(const std::set<std::string>& paths);
  const std::set<std::string>& find_unaccounted_paths();
  std::vector<fs::path> find_root_projects(const std::string& name);
  std::set<std::string> find_project_paths(std::vector<fs::path> pending);

  const TestSuite& m_suite;
  selection::Rules m_rules;
  fingerprint::Checkout m_checkout;
  std::optional<git::Manifest> m_manifest;
  std::optional<std::set<std::string>> m_unaccounted_paths;
  std::map<std::pair<DependencyKind, std::string>, std::optional<Hash>> m_checksums;
};

bool is_test_project(const msbuild::Project& project);

} // namespace td::suite
