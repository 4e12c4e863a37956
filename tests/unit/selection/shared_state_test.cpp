#include "map_fixture.hpp"
#include "td/model/dependency_detail.hpp"

#include <catch2/catch.hpp>

using namespace td;
using testing::Names;

namespace {

constexpr Hash k_state = 9;

struct StateFixture : testing::MapFixture {
  StateFixture() {
    const Dependency read{.kind = DependencyKind::state_read, .key = k_state};
    const Dependency write{.kind = DependencyKind::state_write, .key = k_state, .name = "Clock.Offset"};
    Dependency store = write;
    store.detail = StateWriteDetail{make_method("store").key}.encode();
    add_trace("Writer", {"store", "other"}, {write, store});
    add_trace("Reader", {}, {read});
    add_trace("OtherWriter", {}, {read, write});
    add_trace("Unrelated", {"unrelated"}, {{.kind = DependencyKind::state_read, .key = k_state + 1}});
  }
};

} // namespace

TEST_CASE_METHOD(StateFixture,
                 "a changed store selects every reader, and another change only those that never write") {
  CHECK(select_names({"store"}) == Names{"Writer", "Reader", "OtherWriter"});
  CHECK(select_names({"other"}) == Names{"Writer", "Reader"});
  CHECK(select_names({"unrelated"}) == Names{"Unrelated"});
  const auto cause = std::get<reason::SharedState>(select_tests({"other"}).classes[1].reason);
  CHECK(cause.state_name == "Clock.Offset");
  CHECK(cause.writer_class == "Writer");
  policy.purpose = selection::Purpose::record;
  CHECK(select_names({"store"}) == Names{"Writer"});
}

TEST_CASE_METHOD(StateFixture, "a write that only the current code makes selects the readers") {
  current_writes["unrelated"] = {{.state = k_state, .is_store_changed = true}};
  CHECK(select_names({"unrelated"}) == Names{"Reader", "OtherWriter", "Unrelated"});
}

TEST_CASE_METHOD(StateFixture, "a new class that changes the process's settings selects all classes") {
  module.classes.push_back({.name = "New"});
  CHECK(select_names({}) == Names{"New"});
  current_writes["New"] = {{.state = k_process_state, .is_store_changed = true}};
  CHECK(select_tests({}).action == ModuleAction::run_unfiltered);
}

TEST_CASE_METHOD(StateFixture,
                 "the writers and the readers of changed state need one process, even if all are stale") {
  const auto find_linked_classes = [&](const std::set<std::string>& changed_names) {
    Names names;
    for (const ClassSelection& test_class : select_tests(changed_names).classes) {
      if (test_class.needs_shared_process) {
        names.push_back(test_class.test_class.name);
      }
    }
    return names;
  };
  CHECK(find_linked_classes({"unrelated"}).empty());
  CHECK(find_linked_classes({"other", "unrelated"}) == Names{"Writer", "Reader"});
  add_trace("Reader", {"read"}, {{.kind = DependencyKind::state_read, .key = k_state}});
  std::erase_if(map.traces, [](const Trace& trace) {
    return trace.class_name == "Reader" && trace.recorded < Timestamp(std::chrono::seconds(4));
  });
  CHECK(find_linked_classes({"other", "read"}) == Names{"Writer", "Reader"});
}
