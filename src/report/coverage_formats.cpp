// For merges, td adds to Cobertura the attributes `generator`, `shards`, `shard-count` and `outcomes`, and
// the element <unknown>. Other readers ignore them.

#include "td/report/coverage_formats.hpp"

#include "td/base/error.hpp"
#include "td/base/repository_path.hpp"
#include "td/base/text.hpp"
#include "td/report/plain_text.hpp"
#include "xml_reader.hpp"
#include "xml_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::report {

namespace {

constexpr std::string_view k_generator = "td";

struct ClassLines {
  const std::string* path;
  const std::string* name;
  std::vector<const ExecutableLine*> lines;
  CoverageTotals totals;
};

struct PackageLines {
  std::vector<ClassLines> classes;
  CoverageTotals totals;
};

std::map<std::string_view, PackageLines> group_lines(const SuiteCoverage& suite) {
  std::map<std::string_view, PackageLines> packages;
  for (const auto& [path, file] : suite.files) {
    if (suite.unknown_files.contains(path)) {
      continue;
    }
    PackageLines& package = packages[file.assembly_name];
    const std::size_t first_index = package.classes.size();
    for (const std::string& name : file.type_names) {
      package.classes.push_back({&path, &name});
    }
    for (const ExecutableLine& line : file.lines) {
      ClassLines& type = package.classes.at(first_index + line.type_index);
      type.lines.push_back(&line);
      add_line_totals(line, type.totals);
      add_line_totals(line, package.totals);
    }
  }
  return packages;
}

void write_rates(XmlWriter& xml, const CoverageTotals& totals) {
  const auto format_rate = [](CoverageRatio ratio) {
    const std::uint64_t rate =
        ratio.total_count == 0 ? 10'000 : ratio.covered_count * 10'000 / ratio.total_count;
    return fmt::format("{}.{:04}", rate / 10'000, rate % 10'000);
  };
  xml.write_attribute("line-rate", format_rate(totals.lines))
      .write_attribute("branch-rate", format_rate(totals.branches))
      .write_attribute("complexity", "0");
}

void write_line(XmlWriter& xml, const ExecutableLine& line) {
  xml.open_element("line")
      .write_attribute("number", line.number)
      .write_attribute("hits", line.is_covered ? "1" : "0")
      .write_attribute("branch", line.outcomes.empty() ? "false" : "true");
  if (const CoverageRatio ratio = line.count_branches(); ratio.total_count > 0) {
    xml.write_attribute("condition-coverage",
                        fmt::format("{}% ({}/{})", ratio.covered_count * 100 / ratio.total_count,
                                    ratio.covered_count, ratio.total_count))
        .write_attribute("outcomes", line.outcomes)
        .open_element("conditions");
    std::size_t number = 0;
    for (const std::string& outcomes : split(line.outcomes, ' ')) {
      xml.open_element("condition")
          .write_attribute("number", number++)
          .write_attribute("type", outcomes.size() > 2 ? "switch" : "jump")
          .write_attribute("coverage",
                           std::to_string(std::ranges::count(outcomes, '1') * 100 / std::ssize(outcomes)) +
                               '%')
          .close_element();
    }
    xml.close_element();
  }
  xml.close_element();
}

// ReportGenerator drops or truncates a class whose name has one of these characters, as that of a file-local
// type does.
std::string format_class_name(std::string name) {
  std::ranges::replace_if(
      name, [](char character) { return std::string_view("<>$/").find(character) != std::string_view::npos; },
      '_');
  return name;
}

void write_package(XmlWriter& xml, std::string_view name, const PackageLines& package) {
  write_rates(xml.open_element("package").write_attribute("name", name), package.totals);
  xml.open_element("classes");
  for (const ClassLines& type : package.classes) {
    if (!type.lines.empty()) {
      xml.open_element("class")
          .write_attribute("name", format_class_name(*type.name))
          .write_attribute("filename", *type.path);
      write_rates(xml, type.totals);
      xml.open_element("methods").close_element().open_element("lines");
      std::ranges::for_each(type.lines, [&](const ExecutableLine* line) { write_line(xml, *line); });
      xml.close_element().close_element();
    }
  }
  xml.close_element().close_element();
}

void write_unknown(XmlWriter& xml, const SuiteCoverage& suite) {
  xml.open_element("unknown");
  for (const UnknownCoverage& unknown : suite.unknown_projects) {
    xml.open_element("project")
        .write_attribute("path", unknown.project)
        .write_attribute("reason", unknown.reason)
        .close_element();
  }
  for (const std::string& path : suite.unknown_files) {
    xml.open_element("file").write_attribute("path", path).close_element();
  }
  xml.close_element();
}

FileCoverage read_class(pugi::xml_node type, const char* assembly_name) {
  FileCoverage file{.assembly_name = assembly_name, .type_names = {type.attribute("name").value()}};
  for (const pugi::xml_node node : type.child("lines").children("line")) {
    ExecutableLine line{.number = node.attribute("number").as_uint(),
                        .is_covered = node.attribute("hits").as_ullong() > 0,
                        .outcomes = node.attribute("outcomes").value()};
    if (line.number <= (file.lines.empty() ? 0 : file.lines.back().number) ||
        line.outcomes.find_first_not_of("01 ") != std::string::npos) {
      throw Error(fmt::format("line {} of the class {} is malformed or out of order", line.number,
                              file.type_names.front()));
    }
    file.lines.push_back(std::move(line));
  }
  return file;
}

} // namespace

std::string render_cobertura(const SuiteCoverage& suite, const fs::path& root, Timestamp time) {
  const CoverageTotals totals = compute_coverage_totals(suite);
  XmlWriter xml;
  write_rates(xml.open_element("coverage"), totals);
  xml.write_attribute("lines-covered", totals.lines.covered_count)
      .write_attribute("lines-valid", totals.lines.total_count)
      .write_attribute("branches-covered", totals.branches.covered_count)
      .write_attribute("branches-valid", totals.branches.total_count)
      .write_attribute("version", "1.9")
      .write_attribute("timestamp", std::to_string(std::chrono::system_clock::to_time_t(time)))
      .write_attribute("generator", k_generator);
  if (suite.shard_count > 0) {
    std::vector<std::string> indexes;
    std::ranges::transform(suite.shard_indexes, std::back_inserter(indexes),
                           [](std::size_t index) { return std::to_string(index); });
    xml.write_attribute("shards", join(indexes, " ")).write_attribute("shard-count", suite.shard_count);
  }
  xml.open_element("sources")
      .write_optional_element("source", root.string())
      .close_element()
      .open_element("packages");
  for (const auto& [name, package] : group_lines(suite)) {
    write_package(xml, name, package);
  }
  xml.close_element();
  if (!suite.unknown_projects.empty()) {
    write_unknown(xml, suite);
  }
  return xml.finish_document();
}

std::string render_lcov(const SuiteCoverage& suite) {
  std::string text;
  for (const auto& [path, file] : suite.files) {
    if (suite.unknown_files.contains(path)) {
      continue;
    }
    text += fmt::format("SF:{}\n", join_lines(path));
    CoverageTotals totals;
    std::string line_records;
    for (const ExecutableLine& line : file.lines) {
      add_line_totals(line, totals);
      line_records += fmt::format("DA:{},{:d}\n", line.number, line.is_covered);
      std::size_t block = 0;
      std::size_t branch = 0;
      for (const char outcome : line.outcomes) {
        if (outcome == ' ') {
          ++block;
        } else {
          // "-" means that the condition was never evaluated.
          text += fmt::format("BRDA:{},{},{},{}\n", line.number, block, branch++,
                              line.is_covered ? outcome : '-');
        }
      }
    }
    text += fmt::format("BRF:{}\nBRH:{}\n{}LF:{}\nLH:{}\nend_of_record\n", totals.branches.total_count,
                        totals.branches.covered_count, line_records, totals.lines.total_count,
                        totals.lines.covered_count);
  }
  return text;
}

bool is_lcov_path(const fs::path& path) {
  const std::string extension = to_lower(path.extension().string());
  return extension == ".info" || extension == ".lcov";
}

bool is_cobertura(std::string_view bytes) {
  for (std::size_t start = bytes.find('<'); start < bytes.size() - 1 && !bytes.empty();
       start = bytes.find('<', start + 1)) {
    if (bytes[start + 1] != '?' && bytes[start + 1] != '!') {
      return bytes.substr(start).starts_with("<coverage");
    }
  }
  return false;
}

SuiteCoverage read_cobertura(std::string bytes) {
  const pugi::xml_document document = parse_xml(bytes);
  const pugi::xml_node root = document.child("coverage");
  if (root.attribute("generator").value() != k_generator) {
    throw Error("td merges only the Cobertura files that its --report-coverage wrote");
  }
  SuiteCoverage suite{.shard_count = root.attribute("shard-count").as_uint()};
  for (const std::string& text : split(root.attribute("shards").value(), ' ')) {
    const std::size_t index = std::strtoul(text.c_str(), nullptr, 10);
    suite.shard_indexes.insert(
        index >= 1 && index <= suite.shard_count
            ? index
            : throw Error(fmt::format("the shard {} is not among {} shards", text, suite.shard_count)));
  }
  for (const pugi::xml_node package : root.child("packages").children("package")) {
    for (const pugi::xml_node type : package.child("classes").children("class")) {
      merge_file_coverage(read_class(type, package.attribute("name").value()),
                          suite.files[RepositoryPath(type.attribute("filename").value()).to_string()]);
    }
  }
  for (const pugi::xml_node project : root.child("unknown").children("project")) {
    suite.unknown_projects.insert({project.attribute("path").value(), project.attribute("reason").value()});
  }
  for (const pugi::xml_node file : root.child("unknown").children("file")) {
    suite.unknown_files.insert(file.attribute("path").value());
  }
  return suite;
}

} // namespace td::report
