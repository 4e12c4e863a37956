#pragma once

#include "td/base/text.hpp"
#include "td/platform/process.hpp"

#include <catch2/catch.hpp>

#include <string>

namespace td::testing {

// Evaluates `expression` on `xml` with xmllint, which, unlike pugixml, rejects input that is not well-formed
// XML 1.0.
inline std::string evaluate_xpath(const std::string& xml, const std::string& expression) {
  const TemporaryDirectory directory;
  // XPath 1.0 has no default namespace.
  write_file(directory.get_path() / "report.xml", replace_all(xml, " xmlns=", " namespace="));
  const platform::ProcessResult process_result =
      platform::run_process({"xmllint", {"--xpath", expression, "report.xml"}, directory.get_path()});
  INFO(process_result.output);
  REQUIRE(process_result.exit.is_success());
  return std::string(trim(process_result.output));
}

} // namespace td::testing
