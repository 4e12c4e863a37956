#pragma once

#include "td/publish/reporter.hpp"

#include <string>

namespace td::publish {

// Replaces the value of SYSTEM_ACCESSTOKEN by "***". Tests inherit that variable, so a test that prints its
// environment would leak it into every report.
class TokenMasker {
public:
  explicit TokenMasker(const VariableLookup& variables);

  std::string mask_text(std::string_view text) const;
  void mask_result(TestResult& test) const;
  // Masks every string of `run` that can originate from a test or from the user's arguments.
  void mask_run(report::Run& run) const;

private:
  void replace_token(std::string& text) const;

  std::string m_token;
};

} // namespace td::publish
