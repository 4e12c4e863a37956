#pragma once

#include "execution_slots.hpp"
#include "schedule.hpp"
#include "td/suite/test_suite.hpp"

namespace td::recording {

// Decides which test hosts of a recording may run at once: those whose classes the user's command would.
class Concurrency {
public:
  // If `fixed_host_count` is set, any that many hosts may run at once instead.
  Concurrency(const suite::TestSuite& suite, std::optional<std::size_t> fixed_host_count);

  const SlotLimits& get_limits() const { return m_limits; }

  // Reads the parallelism of the `classes` of `module`, which Unit::class_index indexes.
  void set_classes(std::size_t module, const std::vector<TestClass>& classes);

  // Returns the request of a host that runs no class of `module` in particular.
  SlotRequest make_request(std::size_t module) const;
  SlotRequest make_request(const std::vector<Unit>& batch) const;
  const SlotRequest& get_request(const Unit& unit) const {
    return m_modules.at(unit.module).requests[unit.class_index];
  }

  // Returns the number of hosts that can run at once, among the modules whose classes are set.
  std::size_t count_usable_slots() const;
  // Returns the value of Trace::concurrency for `unit`.
  std::size_t get_class_concurrency(const Unit& unit) const;

private:
  struct ModuleState {
    std::size_t max_class_count = 1;
    std::vector<SlotRequest> requests;      // By class.
    std::vector<std::size_t> concurrencies; // By class.
  };

  const suite::TestSuite& m_suite;
  bool m_is_fixed;
  std::size_t m_processor_count;
  SlotLimits m_limits;
  std::map<std::size_t, ModuleState> m_modules;
};

} // namespace td::recording
