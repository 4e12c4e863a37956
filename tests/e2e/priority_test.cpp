// `td test --fail-fast`, `--budget` and `--remaining`.

#include "shop.hpp"
#include "td/map/map.hpp"

#include <catch2/catch.hpp>

using namespace td;
using namespace td::testing;
using Catch::Contains;

namespace {

const Names k_slow_classes{"SlowOne", "SlowTwo"};

// Stores each trace of the map `source` for which `edit_trace` returns true in the map of `shop`. If that is
// the same map, it replaces the original.
void copy_traces(const Sandbox& shop, const fs::path& source, const std::function<bool(Trace&)>& edit_trace) {
  const fs::path destination = shop.get_root() / ".td/map.db";
  const MapContents contents = map::load_map(source);
  map::Writer writer(destination);
  for (Trace trace : contents.traces) {
    std::vector<Dependency> dependencies;
    for (const DependencyId id : trace.get_dependency_ids()) {
      dependencies.push_back(contents.dependencies[id]);
    }
    if (edit_trace(trace)) {
      writer.add_trace(trace, dependencies,
                       source == destination ? std::vector{trace.id} : std::vector<std::int64_t>());
    }
  }
}

// Records `files`, and replaces the durations in the map, so that the order does not depend on the machine
// and no test has to sleep.
Sandbox make_timed_shop(const Files& files) {
  Sandbox shop(files);
  shop.record_traces();
  copy_traces(shop, shop.get_root() / ".td/map.db", [](Trace& trace) {
    trace.duration = Seconds(k_slow_classes.contains(trace.class_name) ? 50
                             : trace.class_name == "Total"             ? 7
                                                                       : 4);
    trace.setup_time = trace.warmup_time = {};
    trace.concurrency = 1;
    return !trace.is_discovery();
  });
  return shop;
}

CommandResult run_built(const Sandbox& shop, const Strings& arguments) {
  return shop.run_selected(concatenate_strings(arguments, {"--", "--no-build"}));
}

} // namespace

TEST_CASE("a fail-fast run stops after the first failing batch, and a budget defers what --remaining runs",
          "[slow]") {
  Files files = make_shop_files();
  for (const std::string& name : k_slow_classes) {
    files[k_shop_tests] += make_xunit_class(name, "Prices.Add(2, 2) == 4");
  }
  const Sandbox shop = make_timed_shop(files);
  const Names selected_classes{"Adding", "SlowOne", "SlowTwo", "Total"};

  shop.edit_file(k_shop_source, "a + b", "a - b");
  const CommandResult stopped = check_tests(shop.run_selected({"--fail-fast"}), {"Adding"}, {"Adding"});
  CHECK_THAT(stopped.output, Contains("stopped after a failure, so 3 selected classes did not run"));
  CHECK_THAT(shop.run_td({"why", "Total", "--base", "HEAD", "--", "--no-build"}).output,
             Contains("Rank 2 of 4"));
  CHECK_THAT(shop.run_td({"affected", "--base", "HEAD", "--", "--no-build"}).output,
             Contains("Total to run: 4 of 5 classes with 4 of 5 tests, 96.5% of the recorded time"));
  CHECK_THAT(
      shop.run_selected({"--fail-fast", "--dry-run", "--", "--no-build", "-l", "trx;LogFileName=a.trx"})
          .output,
      Contains("could overwrite the file of your logger trx") && !Contains("batches of"));

  shop.edit_file(k_shop_source, "a - b", "b + a");
  CHECK_THAT(check_tests(shop.run_selected({"--fail-fast"}), selected_classes).output, Contains("4 passed"));
  CHECK_THAT(check_tests(run_built(shop, {"--budget", "10%"}), {"Adding", "Total"}).output,
             Contains("deferred 2 selected classes"));

  // With --record, the budgeted run would have stored these traces.
  const fs::path other_map = shop.get_outside_directory() / "other.db";
  fs::copy_file(shop.get_root() / ".td/map.db", other_map);
  shop.record_traces({"--map", other_map.string(), "--", "--no-build"});
  const std::string plan_file = (shop.get_outside_directory() / "plan.json").string();
  write_file(plan_file, shop.run_td({"affected", "--base", "HEAD", "--budget", "10%", "--format", "json",
                                     "--", "--no-build"})
                            .output);
  std::set<std::string> unstored_classes{"Adding", "Total"};
  copy_traces(shop, other_map, [&](Trace& trace) {
    trace.is_from_budgeted_run = true;
    return unstored_classes.erase(trace.class_name) > 0;
  });
  check_plan(shop, k_slow_classes, {"--", "--no-build"});
  check_tests(run_built(shop, {"--budget", "10%", "--remaining"}), k_slow_classes);

  // The plan divides the classes in the same way for a job without a map.
  Names remaining_classes;
  for (const char* shard : {"1/2", "2/2"}) {
    remaining_classes.merge(
        run_built(shop, {"--remaining", "--plan", plan_file, "--shard", shard, "--map", "missing.db"})
            .executed);
  }
  CHECK(remaining_classes == Names{"Limit", "SlowOne", "SlowTwo"});
}

TEST_CASE("classes that share changed state run together in the last batch, and under --remaining") {
  Files files = make_shop_files();
  files["src/Shop/Counter.cs"] =
      "public static class Counter { public static int Count; public static int Touch() => 0; }";
  files[k_shop_tests] = make_xunit_class("Touching", "Counter.Touch() <= 1") +
                        make_xunit_class("SlowOne", "Counter.Count == 0");
  const Sandbox shop = make_timed_shop(files);
  shop.edit_file("src/Shop/Counter.cs", "=> 0", "=> Count = 0");
  const CommandResult result = check_tests(shop.run_selected({"--fail-fast"}), {"SlowOne", "Touching"});
  CHECK_THAT(result.output, Contains("batches of 1, 2,") && Contains("Test run succeeded: 2 passed"));
  check_tests(run_built(shop, {"--budget", "10%"}), {"Touching"});
  check_tests(run_built(shop, {"--budget", "10%", "--remaining"}), {"SlowOne", "Touching"});
}
