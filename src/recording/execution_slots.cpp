#include "execution_slots.hpp"

#include "td/trace_log/claim_table.hpp"

#include <algorithm>

namespace td::recording {

namespace {

bool has_conflict(const SlotRequest& left, const SlotRequest& right) {
  if (left.runs_alone || right.runs_alone) {
    return true;
  }
  if (left.module != right.module) {
    return !left.serial_project.empty() && left.serial_project == right.serial_project;
  }
  return left.constraint.is_exclusive || right.constraint.is_exclusive ||
         (!left.constraint.group.empty() && left.constraint.group == right.constraint.group);
}

} // namespace

bool is_compatible(const SlotRequest& request, std::span<const SlotRequest* const> others,
                   const SlotLimits& limits) {
  std::size_t class_count = 1;
  std::size_t module_count = 1;
  for (auto other = others.begin(); other != others.end(); ++other) {
    if (has_conflict(request, **other)) {
      return false;
    }
    if ((*other)->module == request.module) {
      ++class_count;
    } else if (std::ranges::find(others.begin(), other, (*other)->module, &SlotRequest::module) == other) {
      ++module_count;
    }
  }
  return class_count <= request.max_class_count && module_count <= limits.max_module_count;
}

ExecutionSlots::Id ExecutionSlots::add_host(const SlotRequest& request) {
  const std::lock_guard lock(m_mutex);
  const auto has_same_index = [&](const Host& host) {
    return (m_last_id - host.id) % trace_log::ClaimTable::k_max_host_count == 0;
  };
  do {
    ++m_last_id;
  } while (std::ranges::any_of(m_hosts, has_same_index));
  m_hosts.push_back({m_last_id, &request});
  return m_last_id;
}

bool ExecutionSlots::try_acquire(Id id) {
  const std::lock_guard lock(m_mutex);
  auto host = std::ranges::find(m_hosts, id, &Host::id);
  if (host->state == State::starting) {
    host->state = State::waiting;
    host = std::rotate(host, host + 1, m_hosts.end());
  }
  std::vector<const SlotRequest*> preceding; // The running hosts, and then the earlier waiting ones.
  for (const Host& other : m_hosts) {
    if (other.state == State::running) {
      preceding.push_back(other.request);
    }
  }
  const std::size_t running_count = preceding.size();
  std::size_t reserved_count = running_count;
  for (auto other = m_hosts.begin(); other != host && reserved_count < m_limits.max_host_count; ++other) {
    if (other->state == State::waiting) {
      reserved_count += is_compatible(*other->request, preceding, m_limits) ? 1 : 0;
      preceding.push_back(other->request);
    }
  }
  if (reserved_count >= m_limits.max_host_count || !is_compatible(*host->request, preceding, m_limits)) {
    return false;
  }
  host->state = State::running;
  for (Host& other : m_hosts) {
    other.has_overlapped = other.has_overlapped || (other.state == State::running && running_count > 0);
  }
  return true;
}

bool ExecutionSlots::has_overlapped(Id id) {
  const std::lock_guard lock(m_mutex);
  return std::ranges::find(m_hosts, id, &Host::id)->has_overlapped;
}

void ExecutionSlots::remove_host(Id id) {
  const std::lock_guard lock(m_mutex);
  m_hosts.erase(std::ranges::find(m_hosts, id, &Host::id));
}

} // namespace td::recording
