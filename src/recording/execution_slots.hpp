#pragma once

#include "td/frameworks/parallelism.hpp"

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace td::recording {

// Describes a test host that needs an execution slot: the permission to run the user's code.
struct SlotRequest {
  std::size_t module = 0;
  // Different modules with the same non-empty value do not run at once.
  std::string serial_project;
  std::size_t max_class_count = SIZE_MAX; // The limit for its module.
  frameworks::ClassConstraint constraint;
  bool runs_alone = false; // No host of any module may run beside it.
};

struct SlotLimits {
  std::size_t max_host_count = 1;
  std::size_t max_module_count = SIZE_MAX;
};

// Returns true if `request` may run beside all of `others`. SlotLimits::max_host_count is not considered.
bool is_compatible(const SlotRequest& request, std::span<const SlotRequest* const> others,
                   const SlotLimits& limits);

// Grants execution slots. A request never overtakes an earlier one that it would delay. Thread-safe.
class ExecutionSlots {
public:
  // Not 0, and valid as a trace_log::ClaimTable::HostId.
  using Id = std::uint32_t;

  explicit ExecutionSlots(SlotLimits limits) : m_limits(limits) {}

  const SlotLimits& get_limits() const { return m_limits; }

  // Registers a host that is starting. `request` must outlive its registration.
  Id add_host(const SlotRequest& request);
  // Returns true if the host now has a slot. The first call determines its position in the queue.
  bool try_acquire(Id id);
  // Returns true if another host has had a slot at the same time as `id`.
  bool has_overlapped(Id id);
  // Releases the slot of the host, if it has one.
  void remove_host(Id id);

private:
  enum class State : std::uint8_t { starting, waiting, running };

  struct Host {
    Id id;
    const SlotRequest* request;
    State state = State::starting;
    bool has_overlapped = false;
  };

  SlotLimits m_limits;
  std::mutex m_mutex;
  std::vector<Host> m_hosts; // The waiting ones are in the order of their arrival.
  Id m_last_id = 0;
};

} // namespace td::recording
