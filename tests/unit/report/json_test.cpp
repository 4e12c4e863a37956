#include "support/sample_run.hpp"
#include "td/report/json.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

using namespace td;
using namespace td::report;
using namespace td::testing;
using nlohmann::json;

namespace {

bool matches_schema(const json& plan) {
  const json document = json::parse(read_file(TD_SOURCE_DIR "/schemas/affected.schema.json"));
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(valijson::adapters::NlohmannJsonAdapter(document), schema);
  return valijson::Validator().validate(schema, valijson::adapters::NlohmannJsonAdapter(plan), nullptr);
}

} // namespace

TEST_CASE("the JSON plan matches its schema") {
  Run run = make_sample_run();
  run.modules.push_back(
      {.project = "Broken\xff.csproj", .action = ModuleAction::run_unfiltered, .unjoinable = "your filter"});
  json plan = json::parse(render_plan_json(run));
  CHECK(matches_schema(plan));
  CHECK(matches_schema(json::parse(render_plan_json({}))));
  CHECK(plan["projects"][0]["action"] == "classes");
  CHECK(plan["projects"][0]["kept"][1] == "run settings tests/ci.runsettings");
  CHECK(plan["projects"][0]["classes"][1] == json{{"name", "Shop.PriceTests"},
                                                  {"runs", false},
                                                  {"reason", "no dependency changed"},
                                                  {"tests", 4},
                                                  {"recordedSeconds", 2.0}});
  CHECK(plan["projects"][1]["action"] == "skip");
  CHECK(plan["projects"][2]["unjoinable"] == "your filter");

  run.budget = {"10%", false, "1234abcd"};
  run.modules[0].classes[0].is_budgeted = run.modules[2].is_budgeted = true;
  run.modules[0].classes[1].deferral = Deferral::budget;
  run.modules[0].classes[1].rank = 2;
  plan = json::parse(render_plan_json(run));
  CHECK(matches_schema(plan));
  CHECK(plan["budget"]["deferredClasses"] == 1);
  CHECK(plan["projects"][0]["classes"][1]["rank"] == 2);

  plan["projects"][0]["classes"][0].erase("runs");
  CHECK_FALSE(matches_schema(plan));
}
