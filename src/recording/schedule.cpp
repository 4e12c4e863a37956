#include "schedule.hpp"

#include <algorithm>
#include <cmath>

namespace td::recording {

namespace {

constexpr Seconds k_default_budget = std::chrono::minutes(5);
// Below this, startup costs little more than the process itself, and batching is not worth the loss of
// precision.
constexpr Seconds k_min_batched_startup{2.0};
// The fixture of one class does not predict the startup time of the others.
constexpr std::size_t k_min_sample_count = 3;
constexpr Seconds k_min_startup_time{0.3}; // The cost of any process.
// Switching to another module starts a console, which takes about this long.
constexpr Seconds k_module_switch_time{2.0};

bool is_new(const Unit& unit) {
  return unit.expected_duration == Seconds();
}

} // namespace

bool Schedule::UnitOrder::operator()(const Unit& left, const Unit& right) const {
  const auto get_rank = [](const Unit& unit) {
    const bool is_fast = unit.expected_duration < k_module_switch_time;
    return std::tuple(is_fast, is_fast ? unit.module : 0, -unit.expected_duration);
  };
  return get_rank(left) < get_rank(right);
}

void Schedule::add_units(std::vector<Unit> units) {
  for (Unit& unit : units) {
    ++m_costs[unit.module].pending_count;
    m_expected_duration += unit.expected_duration;
    m_new_pending_count += is_new(unit) ? 1 : 0;
    m_units.insert(std::move(unit));
  }
}

std::size_t Schedule::get_batch_size(const StartupCosts& costs) const {
  if (costs.samples.size() < k_min_sample_count || (!m_budget && costs.median < k_min_batched_startup)) {
    return 1;
  }
  const double host_count =
      std::max(1.0, std::floor((m_budget.value_or(k_default_budget) - costs.total) / costs.median));
  return static_cast<std::size_t>(std::ceil(static_cast<double>(costs.pending_count) / host_count));
}

// For fast units, a worker stays with its module, and then switches to one that no other worker uses.
Schedule::Units::iterator Schedule::find_first_unit(std::size_t worker,
                                                    const std::function<bool(const Unit&)>& fits) {
  const auto first = std::ranges::find_if(m_units, fits);
  if (first == m_units.end() || first->expected_duration >= k_module_switch_time) {
    return first;
  }
  const auto current = m_worker_modules.find(worker);
  const bool has_current = current != m_worker_modules.end() && m_costs[current->second].pending_count > 0;
  const auto preferred = std::find_if(first, m_units.end(), [&](const Unit& unit) {
    const auto is_unit_module = [&](const auto& entry) { return entry.second == unit.module; };
    return (has_current ? is_unit_module(*current)
                        : std::ranges::none_of(m_worker_modules, is_unit_module)) &&
           fits(unit);
  });
  return preferred == m_units.end() ? first : preferred;
}

std::vector<Unit> Schedule::take_batch(std::size_t worker, std::optional<Seconds> remaining_time,
                                       const std::function<bool(const Unit&)>& is_preferred) {
  Seconds time{};
  const auto fits = [&](const Unit& unit) {
    return !remaining_time || time + unit.expected_duration + m_costs[unit.module].median < *remaining_time;
  };
  auto entry =
      is_preferred
          ? find_first_unit(worker, [&](const Unit& unit) { return is_preferred(unit) && fits(unit); })
          : m_units.end();
  if (entry == m_units.end()) {
    entry = find_first_unit(worker, fits);
  }
  if (entry == m_units.end()) {
    return {};
  }
  const std::size_t module = m_worker_modules[worker] = entry->module;
  StartupCosts& costs = m_costs[module];
  const std::size_t size = entry->can_batch ? get_batch_size(costs) : 1;
  costs.total += costs.median;
  std::vector<Unit> batch;
  while (entry != m_units.end() && batch.size() < size) {
    if (batch.empty() || (entry->module == module && entry->can_batch && fits(*entry))) {
      time += entry->expected_duration;
      m_new_pending_count -= is_new(*entry) ? 1 : 0;
      batch.push_back(std::move(m_units.extract(entry++).value()));
    } else {
      ++entry;
    }
  }
  costs.pending_count -= batch.size();
  m_expected_duration -= time;
  return batch;
}

void Schedule::add_startup_time(std::size_t module, Seconds startup_time) {
  StartupCosts& costs = m_costs[module];
  startup_time = std::max(startup_time, k_min_startup_time);
  costs.samples.insert(std::ranges::upper_bound(costs.samples, startup_time), startup_time);
  costs.median = costs.samples[(costs.samples.size() - 1) / 2];
  if (costs.samples.size() == 1) {
    costs.total = startup_time;
  }
}

void Schedule::add_test_time(const std::vector<Unit>& batch, Seconds test_time) {
  if (std::ranges::all_of(batch, is_new)) {
    m_new_finished_count += batch.size();
    m_new_test_time += test_time;
  }
}

std::size_t Schedule::count_pending_hosts(std::size_t module) const {
  const StartupCosts& costs = m_costs.at(module);
  const std::size_t batch_size = std::max<std::size_t>(1, get_batch_size(costs));
  return (costs.pending_count + batch_size - 1) / batch_size;
}

Seconds Schedule::estimate_remaining_time() const {
  Seconds time = std::max(m_expected_duration, Seconds());
  if (m_new_finished_count > 0) {
    time += m_new_test_time * static_cast<double>(m_new_pending_count) /
            static_cast<double>(m_new_finished_count);
  }
  for (const auto& [module, costs] : m_costs) {
    time += std::max(costs.median, k_min_startup_time) * static_cast<double>(count_pending_hosts(module));
  }
  return time;
}

} // namespace td::recording
