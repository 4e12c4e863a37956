#include "td/cli/config.hpp"

#include "json_file.hpp"
#include "report_options.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

namespace td::cli {

namespace {

constexpr std::size_t k_max_config_mebibytes = 1;
constexpr std::size_t k_max_plan_mebibytes = 256;

std::function<void(const Json&)> make_pattern_reader(std::vector<std::string>& patterns) {
  return [&patterns](const Json& list) {
    for (const std::string& pattern : list.get<std::vector<std::string>>()) {
      patterns.emplace_back(trim(pattern));
    }
  };
}

// The arguments are those of a `dotnet test` in the directory of `file`. Any on the command line replace
// them.
void read_dotnet_arguments(const Json& arguments, const fs::path& file, commands::Options& options) {
  std::vector<std::string> configured = arguments.get<std::vector<std::string>>();
  if (options.dotnet_arguments.empty() && !configured.empty()) {
    options.dotnet_arguments = std::move(configured);
    options.directory = file.parent_path();
  }
}

void read_links(const Json& links, selection::Rules& rules) {
  for (const Json& link_json : links.get<std::vector<Json>>()) {
    selection::Rules::Link& link = rules.links.emplace_back();
    read_keys(link_json,
              {{"paths", make_pattern_reader(link.paths)}, {"tests", make_pattern_reader(link.tests)}});
    if (link.paths.empty() || link.tests.empty()) {
      throw Error(R"(a link needs both "paths" and "tests")");
    }
  }
}

} // namespace

void read_config(const fs::path& file, commands::Options& options) {
  read_json_file(file, k_max_config_mebibytes, [&](const Json& config) {
    read_keys(config, {{"$schema", [](const Json&) {}},
                       {"alwaysRun", make_pattern_reader(options.rules.always_run)},
                       {"dotnetTestArgs",
                        [&](const Json& arguments) { read_dotnet_arguments(arguments, file, options); }},
                       {"links", [&](const Json& links) { read_links(links, options.rules); }},
                       {"noBuild", make_pattern_reader(options.rules.no_build)},
                       {"reports", [&](const Json& reports) {
                          read_reports(reports, file.parent_path(), options.reports);
                        }}});
  });
}

std::vector<selection::PlannedClass> read_plan(const fs::path& file) {
  std::vector<selection::PlannedClass> plan;
  read_json_file(file, k_max_plan_mebibytes, [&](const Json& affected) {
    for (const Json& project : affected.at("projects")) {
      for (const Json& class_json : project.at("classes")) {
        plan.push_back({project.at("project"), project.at("framework"), class_json.at("name"),
                        class_json.at("runs"), Seconds(class_json.at("recordedSeconds").get<double>()),
                        class_json.value("deferred", false)});
      }
    }
  });
  return plan;
}

} // namespace td::cli
