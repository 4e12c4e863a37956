#include "execution_slots.hpp"
#include "td/trace_log/claim_table.hpp"

#include <catch2/catch.hpp>

#include <memory>
#include <random>

using namespace td;
using recording::ExecutionSlots;
using recording::SlotRequest;

TEST_CASE("two hosts overlap only if the user's command would let their classes") {
  const auto can_overlap = [](const SlotRequest& first, const SlotRequest& second,
                              recording::SlotLimits limits = {4, 4}) {
    ExecutionSlots slots(limits);
    const ExecutionSlots::Id id = slots.add_host(first);
    REQUIRE(slots.try_acquire(id));
    const bool is_acquired = slots.try_acquire(slots.add_host(second));
    CHECK(slots.has_overlapped(id) == is_acquired);
    return is_acquired;
  };
  CHECK(can_overlap({}, {}));
  CHECK_FALSE(can_overlap({}, {}, {1, 4}));
  CHECK_FALSE(can_overlap({}, {.module = 1}, {4, 1}));
  CHECK_FALSE(can_overlap({}, {.max_class_count = 1}));
  CHECK(can_overlap({.constraint = {"a"}}, {.constraint = {"b"}}));
  CHECK_FALSE(can_overlap({.constraint = {"a"}}, {.constraint = {"a"}}));
  CHECK_FALSE(can_overlap({.constraint = {.is_exclusive = true}}, {}));
  CHECK(can_overlap({.constraint = {"a", true}}, {.module = 1, .constraint = {"a"}}));
  CHECK_FALSE(can_overlap({.runs_alone = true}, {.module = 1}));
  CHECK_FALSE(can_overlap({.serial_project = "p"}, {.module = 1, .serial_project = "p"}));
}

TEST_CASE("a host that must run alone is not overtaken") {
  const SlotRequest shared;
  const SlotRequest alone{.runs_alone = true};
  ExecutionSlots slots({2});
  const ExecutionSlots::Id later = slots.add_host(shared);
  const ExecutionSlots::Id running = slots.add_host(shared);
  const ExecutionSlots::Id waiting = slots.add_host(alone);
  REQUIRE(slots.try_acquire(running));
  CHECK_FALSE(slots.try_acquire(waiting));
  CHECK_FALSE(slots.try_acquire(later));
  slots.remove_host(running);
  CHECK_FALSE(slots.try_acquire(later));
  CHECK(slots.try_acquire(waiting));
}

TEST_CASE("random requests all get a slot, and never exceed a limit") {
  std::mt19937 random(GENERATE(range(0U, 50U)));
  const recording::SlotLimits limits{1 + random() % 4, 1 + random() % 3};
  std::vector<SlotRequest> requests(12);
  ExecutionSlots slots(limits);
  std::map<ExecutionSlots::Id, const SlotRequest*> waiting;
  for (SlotRequest& request : requests) {
    const std::size_t module = random() % 3;
    request = {
        module, "", module + 1, {std::string(random() % 3, 'g'), random() % 6 == 0}, random() % 10 == 0};
    waiting[slots.add_host(request)] = &request;
  }
  std::vector<ExecutionSlots::Id> running_ids;
  std::vector<const SlotRequest*> running;
  while (!waiting.empty()) {
    std::erase_if(waiting, [&](const auto& host) {
      if (!slots.try_acquire(host.first)) {
        return false;
      }
      CHECK(recording::is_compatible(*host.second, running, limits));
      running_ids.push_back(host.first);
      running.push_back(host.second);
      return true;
    });
    REQUIRE_FALSE(running.empty());
    CHECK(running.size() <= limits.max_host_count);
    const auto index = static_cast<std::ptrdiff_t>(random() % running.size());
    slots.remove_host(*(running_ids.begin() + index));
    running_ids.erase(running_ids.begin() + index);
    running.erase(running.begin() + index);
  }
}

TEST_CASE("a claim blocks the other hosts until its owner has finished, and a cycle of waits is detected") {
  using Access = trace_log::ClaimTable::Access;
  const auto table = std::make_unique<trace_log::ClaimTable>();
  CHECK(table->try_claim(3, "/early", Access::write) == 0); // A host without a slot claims nothing.
  for (const trace_log::ClaimTable::HostId id : {1U, 2U, 3U}) {
    table->get_host(id).active_id = id;
  }
  CHECK(table->try_claim(1, "/early", Access::write) == 0);
  CHECK(table->try_claim(1, "/input", Access::read) == 0);
  CHECK(table->try_claim(2, "/input", Access::read) == 0);
  CHECK(table->try_claim(1, "5432", Access::write) == 0);
  CHECK(table->try_claim(1, "5432", Access::write) == 0);
  CHECK(table->try_claim(2, "5432", Access::write) == 1);
  CHECK(table->try_claim(2, "/early", Access::read) == 1);
  table->get_host(2).awaited_id = 1;
  table->get_host(3).awaited_id = 2;
  CHECK(table->is_waiting_for(3, 1));
  CHECK_FALSE(table->is_waiting_for(1, 3));
  table->get_host(1).active_id = 0;
  CHECK(table->try_claim(2, "5432", Access::write) == 0);
  CHECK(table->try_claim(3, "5432", Access::write) == 2);
}
