#include "map_fixture.hpp"
#include "td/selection/canary.hpp"

#include <catch2/catch.hpp>

using namespace td;
using testing::Names;

namespace {

// Each class runs Main, which is a startup input, and requests the service with its own name.
struct CanaryFixture : testing::MapFixture {
  std::set<std::string> changed_names{"Main"};
  bool has_same_guard = true;
  std::optional<selection::TraceValidator> validator;
  CanaryRun run{
      .has_passed = true, .result = StartupResult(), .executed_methods = {{hash_bytes("Main"), "Main"}}};

  CanaryFixture() {
    module.can_run_canaries = true;
    add_web_trace("Quick", Seconds(1));
    add_web_trace("A", Seconds(10));
    add_web_trace("B", Seconds(11));
    add_web_trace("C", Seconds(12));
  }

  Trace& add_web_trace(const std::string& name, Seconds duration, Hash startup = 1,
                       std::vector<Dependency> others = {}) {
    Dependency service{.kind = DependencyKind::service, .name = name};
    service.checksum = StartupResult().compute_checksum(service);
    others.insert(others.end(),
                  {service,
                   {.kind = DependencyKind::startup, .key = startup},
                   {.kind = DependencyKind::startup_input, .key = hash_dependency(make_method("Main"))}});
    Trace& trace = add_trace(name, {"Main", name + "Handler"}, others);
    trace.duration = duration;
    return trace;
  }

  // The class also runs Configure, builds the model `model`, and uses the entity type with its own name.
  void add_model_trace(const std::string& name, Seconds duration, Hash model = 1,
                       const std::set<SegmentHash>& exceptions = {}) {
    std::vector<Dependency> markers{
        {.kind = DependencyKind::entity_type, .name = name},
        {.kind = DependencyKind::all_entity_types, .key = model, .detail = encode_exceptions(exceptions)}};
    for (Dependency& marker : markers) {
      marker.checksum = StartupResult().compute_checksum(marker);
    }
    markers.insert(markers.end(), {make_method("Configure"),
                                   {.kind = DependencyKind::startup_input,
                                    .key = hash_dependency(make_method("Configure")),
                                    .detail = std::string(k_model_input)}});
    add_web_trace(name, duration, 1, markers);
  }

  ModuleSelection select_classes() {
    if (!validator) {
      validator.emplace(map, get_traces(), configuration, [&](const Dependency& dependency) {
        return is_marker(dependency.kind) || !changed_names.contains(dependency.name);
      });
      validator->set_guard_predicate([&](const Dependency&, const Dependency&) { return has_same_guard; });
    }
    return selection::select_tests(
        policy, module, *validator,
        {[&](const Dependency& method) { return current_writes[method.name]; },
         [&](const std::string& name, const std::set<Hash>&) { return current_writes[name]; }});
  }

  static Names get_names(const Traces& traces) {
    Names names;
    std::ranges::transform(traces, std::back_inserter(names), &Trace::class_name);
    return names;
  }

  std::vector<Traces> find_groups() {
    const ModuleSelection selection = select_classes();
    return selection::find_canary_groups(selection, *validator);
  }

  std::vector<Names> list_groups() {
    std::vector<Names> groups;
    std::ranges::transform(find_groups(), std::back_inserter(groups), get_names);
    return groups;
  }

  // Applies `run` to the only group, and returns the classes that another canary may confirm.
  Names apply_run() {
    const Traces group = find_groups().at(0);
    return get_names(selection::apply_canary_run(group, *selection::choose_canary(group), run, *validator));
  }

  Names list_selected() {
    Names names;
    std::ranges::transform(select_classes().get_selected_classes(), std::back_inserter(names),
                           &TestClass::name);
    return names;
  }
};

const Names k_all_classes{"Quick", "A", "B", "C"};

} // namespace

TEST_CASE_METHOD(CanaryFixture, "classes are selected until a canary confirms the results that they used") {
  CHECK(list_selected() == k_all_classes);
  run.result->services["B"] = 1;
  CHECK(apply_run().empty());
  CHECK(list_selected() == Names{"B"});
  CHECK(std::get<reason::StartupUnchanged>(select_classes().classes[1].reason).canary == "Quick");
  CHECK(std::get<reason::StartupChanged>(select_classes().classes[2].reason).name == "B");
  CHECK(list_groups().empty());
}

TEST_CASE_METHOD(CanaryFixture, "a module whose classes are all confirmed is skipped for that reason") {
  apply_run();
  CHECK(select_classes().action == ModuleAction::skip);
  CHECK(std::holds_alternative<reason::StartupUnchanged>(select_classes().reason));
}

TEST_CASE_METHOD(CanaryFixture, "a canary confirms nothing if it fails, shows no result or runs new code") {
  SECTION("it fails") {
    run.has_passed = false;
  }
  SECTION("it shows no result") {
    run.result.reset();
  }
  SECTION("its startup stops early") {
    run.result->progress = 1;
  }
  SECTION("it runs new code") {
    run.executed_methods.emplace(hash_bytes("New"), "New");
  }
  CHECK(apply_run().empty());
  CHECK(list_selected() == k_all_classes);
}

TEST_CASE_METHOD(CanaryFixture,
                 "a canary that the change breaks leaves the unaffected classes to another one") {
  run.has_passed = false;
  run.result->services = {{"Quick", 1}, {"C", 1}};
  CHECK(apply_run() == Names{"A", "B"});
  CHECK(list_selected() == k_all_classes);
}

TEST_CASE_METHOD(CanaryFixture, "only passing traces whose changes are all guarded are conditional") {
  SECTION("a guard changed") {
    has_same_guard = false;
    CHECK(list_groups().empty());
  }
  SECTION("the module has targets that prepare its run") {
    module.can_run_canaries = false;
    CHECK(list_groups().empty());
  }
  SECTION("other reasons select some classes") {
    changed_names.insert("AHandler");
    add_web_trace("Failed", Seconds(10)).outcome = TraceOutcome::failed;
    add_web_trace("Always", Seconds(10));
    policy.rules.always_run = {"Always"};
    CHECK(list_groups() == std::vector<Names>{{"Quick", "B", "C"}});
  }
  SECTION("a selected class is order-dependent") {
    add_web_trace("Fragile", Seconds(10)).is_order_dependent = true;
    CHECK(list_groups().empty());
  }
}

TEST_CASE_METHOD(CanaryFixture,
                 "each startup needs its own canary, which must save time and have run alone") {
  add_web_trace("D", Seconds(5), 2);
  add_web_trace("E", Seconds(6), 2);
  add_web_trace("Batched", Seconds(0.5)).batch_size = 2;
  CHECK(list_groups() == std::vector<Names>{{"Quick", "A", "B", "C", "Batched"}});
  CHECK(select_classes().classes[4].conditional_traces.empty());
  CHECK(selection::choose_canary(find_groups().at(0))->class_name == "Quick");
}

TEST_CASE_METHOD(CanaryFixture,
                 "a confirmed class still runs if other changed code writes state that it reads") {
  add_web_trace("Reader", Seconds(10), 1, {{.kind = DependencyKind::state_read, .key = 7}});
  current_writes["Main"] = {{k_process_state, "culture", true}};
  current_writes["AHandler"] = {{7, "Cache", true}};
  changed_names.insert("AHandler");
  apply_run();
  CHECK(list_selected() == Names{"A", "Reader"});
}

TEST_CASE_METHOD(CanaryFixture, "models separate the groups only if one of their inputs changed") {
  for (const Hash model : {1, 2}) {
    add_model_trace("Cheap" + std::to_string(model), Seconds(2), model);
    add_model_trace("Costly" + std::to_string(model), Seconds(20), model);
  }
  SECTION("only a registration changed") {
    REQUIRE(list_groups().size() == 1);
    run.result->model = 1; // The canary builds no model.
    apply_run();
    CHECK(list_selected().empty());
  }
  SECTION("a mapping changed too") {
    changed_names.insert("Configure");
    CHECK(list_groups() == std::vector<Names>{k_all_classes, {"Cheap1", "Costly1"}, {"Cheap2", "Costly2"}});
  }
}

TEST_CASE_METHOD(CanaryFixture,
                 "a canary confirms entity types unless the entire model or its exceptions differ") {
  changed_names = {"Configure"};
  add_model_trace("Schema", Seconds(1), 1, {7});
  add_model_trace("Brand", Seconds(10));
  add_model_trace("Note", Seconds(10));
  run.result->entity_types["Note"] = 1;
  run.result->entity_exceptions = {7};
  Names expected{"Schema", "Brand", "Note"};
  SECTION("one entity type changed") {
    expected = {"Note"};
  }
  SECTION("the entire model changed") {
    run.result->model = 1;
  }
  SECTION("the canary caught a new exception") {
    run.result->entity_exceptions.insert(8);
  }
  CHECK(apply_run().empty());
  CHECK(list_selected() == expected);
}
