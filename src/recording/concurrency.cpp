#include "concurrency.hpp"

#include "td/execution/parallelism.hpp"
#include "td/platform/capacity.hpp"

#include <algorithm>
#include <numeric>

namespace td::recording {

namespace {

// The user's command runs classes on threads, whereas each class of a recording needs a process or two.
std::size_t get_default_host_count(std::size_t processor_count) {
  constexpr std::size_t k_hosts_per_processor = 2;
  constexpr std::size_t k_memory_per_host = std::size_t{1} << 30U;
  constexpr std::size_t k_max_host_count = 64;
  return std::clamp<std::size_t>(
      std::min(processor_count * k_hosts_per_processor, platform::get_memory_size() / k_memory_per_host), 1,
      k_max_host_count);
}

} // namespace

Concurrency::Concurrency(const suite::TestSuite& suite, std::optional<std::size_t> fixed_host_count)
    : m_suite(suite), m_is_fixed(fixed_host_count.has_value()),
      m_processor_count(platform::get_processor_count()),
      m_limits(fixed_host_count
                   ? SlotLimits{*fixed_host_count}
                   : SlotLimits{get_default_host_count(m_processor_count),
                                execution::get_max_module_count(suite.arguments, m_processor_count)}) {}

void Concurrency::set_classes(std::size_t module, const std::vector<TestClass>& classes) {
  frameworks::Parallelism parallelism =
      execution::read_parallelism(m_suite.modules[module].tests, classes, m_processor_count);
  ModuleState& state = m_modules[module] = {std::min(parallelism.max_class_count, m_limits.max_host_count)};
  std::map<std::string, std::size_t> group_sizes;
  for (const auto& [name, constraint] : parallelism.constraints) {
    ++group_sizes[constraint.group];
  }
  // The classes of a group occupy one thread.
  const std::size_t ungrouped_count = group_sizes[""];
  const std::size_t thread_count =
      std::min(ungrouped_count + group_sizes.size() - 1, parallelism.max_class_count);
  for (const TestClass& test_class : classes) {
    const frameworks::ClassConstraint& constraint = parallelism.constraints[test_class.name];
    state.concurrencies.push_back(constraint.is_exclusive ? 1 : std::max<std::size_t>(thread_count, 1));
    SlotRequest& request = state.requests.emplace_back(make_request(module));
    if (!m_is_fixed) {
      request.max_class_count = state.max_class_count;
      request.constraint = constraint;
    }
  }
}

SlotRequest Concurrency::make_request(std::size_t module) const {
  const execution::Module& tests = m_suite.modules[module].tests;
  return {.module = module,
          .serial_project = m_is_fixed || execution::can_overlap_frameworks(tests) ? "" : tests.name};
}

SlotRequest Concurrency::make_request(const std::vector<Unit>& batch) const {
  SlotRequest request = get_request(batch.front());
  frameworks::ClassConstraint& combined = request.constraint;
  for (const Unit& unit : batch) {
    const frameworks::ClassConstraint& constraint = get_request(unit).constraint;
    combined.group = combined.group.empty() ? constraint.group : combined.group;
    combined.is_exclusive = combined.is_exclusive || constraint.is_exclusive ||
                            (!constraint.group.empty() && constraint.group != combined.group);
  }
  return request;
}

std::size_t Concurrency::count_usable_slots() const {
  std::vector<std::size_t> counts;
  counts.reserve(m_modules.size());
  for (const auto& [module, state] : m_modules) {
    counts.push_back(state.max_class_count);
  }
  std::ranges::sort(counts, std::greater());
  counts.resize(std::min(counts.size(), m_limits.max_module_count));
  return m_is_fixed
             ? m_limits.max_host_count
             : std::clamp<std::size_t>(std::reduce(counts.begin(), counts.end()), 1, m_limits.max_host_count);
}

std::size_t Concurrency::get_class_concurrency(const Unit& unit) const {
  return m_modules.at(unit.module).concurrencies[unit.class_index];
}

} // namespace td::recording
