#pragma once

#include "td/base/time.hpp"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace td::recording {

// A class to record, or one of its methods.
struct Unit {
  std::size_t module = 0;
  std::size_t class_index = 0; // An index into the module's discovered classes.
  std::string method;          // Empty for the entire class.
  Seconds expected_duration{}; // Zero if it was never recorded.
  bool can_batch = true;       // It may share a test host with other classes.
};

// Orders the units of a recording: the slowest first, so that a time limit leaves only fast ones, which are
// grouped by module. If host startup proves expensive, batches classes just enough to keep each module within
// its startup budget.
class Schedule {
public:
  // If `startup_budget` is unset, classes are batched only when the median host startup time is at least 2 s.
  explicit Schedule(std::optional<Seconds> startup_budget) : m_budget(startup_budget) {}

  void add_units(std::vector<Unit> units);
  // Removes and returns the units for the next host of `worker`, which are expected to fit in
  // `remaining_time`. The first one satisfies `is_preferred`, if that is set and any pending unit does.
  std::vector<Unit> take_batch(std::size_t worker, std::optional<Seconds> remaining_time,
                               const std::function<bool(const Unit&)>& is_preferred = {});
  // Notes that `worker` has a runner process for `module`.
  void set_worker_module(std::size_t worker, std::size_t module) { m_worker_modules[worker] = module; }
  // `startup_time` is the time that a host of `module` spent in the user's code outside any test.
  void add_startup_time(std::size_t module, Seconds startup_time);
  // The mean `test_time` of new units is the estimate for the new units that are pending.
  void add_test_time(const std::vector<Unit>& batch, Seconds test_time);

  std::size_t count_pending_units() const { return m_units.size(); }
  std::size_t count_pending_hosts(std::size_t module) const;
  // Returns the expected time of the pending units with one host at a time.
  Seconds estimate_remaining_time() const;

private:
  struct StartupCosts {
    std::vector<Seconds> samples; // Sorted.
    Seconds total{};
    std::size_t pending_count = 0;
    Seconds median{};
  };

  struct UnitOrder {
    bool operator()(const Unit& left, const Unit& right) const;
  };

  using Units = std::multiset<Unit, UnitOrder>;

  Units::iterator find_first_unit(std::size_t worker, const std::function<bool(const Unit&)>& fits);
  std::size_t get_batch_size(const StartupCosts& costs) const;

  std::optional<Seconds> m_budget;
  Units m_units;
  std::map<std::size_t, std::size_t> m_worker_modules;
  std::map<std::size_t, StartupCosts> m_costs; // By module.
  Seconds m_expected_duration{};
  std::size_t m_new_pending_count = 0;
  std::size_t m_new_finished_count = 0;
  Seconds m_new_test_time{};
};

} // namespace td::recording
