#include "td/report/coverage.hpp"

#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "xml_reader.hpp"

namespace td::report {

namespace {

CoverageRatio read_ratio(pugi::xml_node node, const char* covered_attribute, const char* total_attribute) {
  return {node.attribute(covered_attribute).as_ullong(), node.attribute(total_attribute).as_ullong()};
}

} // namespace

bool is_coverage_file(const fs::path& path) {
  const std::string name = to_lower(path.filename().string());
  return name.ends_with(".coverage") || name.ends_with(".cobertura.xml") || name.ends_with(".opencover.xml");
}

Coverage read_coverage(std::string bytes, std::string source) {
  const pugi::xml_document document = parse_xml(bytes);
  if (const pugi::xml_node root = document.child("coverage")) {
    return {std::move(source), read_ratio(root, "lines-covered", "lines-valid"),
            read_ratio(root, "branches-covered", "branches-valid")};
  }
  if (const pugi::xml_node summary = document.child("CoverageSession").child("Summary")) {
    return {std::move(source), read_ratio(summary, "visitedSequencePoints", "numSequencePoints"),
            read_ratio(summary, "visitedBranchPoints", "numBranchPoints")};
  }
  throw Error("expected Cobertura XML (<coverage>) or OpenCover XML (<CoverageSession> with <Summary>)");
}

} // namespace td::report
