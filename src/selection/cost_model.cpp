#include "td/selection/cost_model.hpp"

#include <algorithm>
#include <set>

namespace td::selection {

namespace {

constexpr Seconds k_command_startup{1.5}; // The time of `dotnet test --no-build` outside its test hosts.
constexpr Seconds k_host_startup{0.5};    // The time of a host before it runs the user's code.
constexpr Seconds k_min_test_time{0.0005};
// Each class also compiles code that no other one uses, so this part of its warm-up recurs in a warm process.
constexpr double k_recurring_warmup_ratio = 0.2;
// A setup time of up to this multiple of the shared one is considered noise, and not a fixture of the class.
constexpr double k_setup_noise_factor = 2;
constexpr Seconds k_max_setup_noise{1};

// Returns the element of `values` at the quantile `1 / divisor`, or a zero value if there is none.
template <typename Value>
Value find_quantile(std::vector<Value> values, std::size_t divisor) {
  if (values.empty()) {
    return {};
  }
  std::ranges::sort(values);
  return values[(values.size() - 1) / divisor];
}

} // namespace

void Cost::add_classes(const Cost& other) {
  startup = std::max(startup, other.startup);
  warmup = std::max(warmup, other.warmup);
  serial += other.serial;
  parallel += other.parallel;
  longest = std::max(longest, other.longest);
}

CostModel::CostModel(const Traces& traces, const TestConfiguration& configuration) {
  Traces usable;
  std::ranges::copy_if(traces, std::back_inserter(usable), [](const Trace* trace) {
    return !trace->is_discovery() && !trace->is_from_budgeted_run;
  });
  std::ranges::stable_partition(usable,
                                [&](const Trace* trace) { return trace->configuration == configuration; });
  std::map<std::string, Timing> method_totals;
  std::set<std::pair<std::string_view, std::string_view>> counted_methods;
  for (const Trace* trace : usable) {
    const Timing timing{trace->duration, std::min(trace->warmup_time, trace->duration), trace->setup_time,
                        trace->test_count, std::max<std::size_t>(trace->concurrency, 1)};
    if (trace->method.empty()) {
      m_timings.try_emplace(trace->class_name, timing);
    } else if (counted_methods.emplace(trace->class_name, trace->method).second) {
      // Each method paid the warm-up in its own process, and the class pays it once.
      Timing& total = method_totals[trace->class_name];
      total = {total.duration + timing.duration - std::min(total.warmup, timing.warmup),
               std::max(total.warmup, timing.warmup), std::max(total.setup, timing.setup),
               total.test_count + timing.test_count, timing.concurrency};
    }
  }
  m_timings.merge(method_totals);

  std::vector<Seconds> durations;
  std::vector<Seconds> warmups;
  std::vector<Seconds> setups;
  std::vector<std::size_t> concurrencies;
  for (const auto& [class_name, timing] : m_timings) {
    durations.push_back(timing.duration);
    setups.push_back(timing.setup);
    concurrencies.push_back(timing.concurrency);
    if (timing.test_count > 1) {
      warmups.push_back(timing.warmup);
    }
  }
  m_shared_setup = find_quantile(setups, 4);
  m_median = {.duration = find_quantile(durations, 2),
              .warmup = find_quantile(warmups, 2),
              .concurrency = std::max<std::size_t>(find_quantile(concurrencies, 2), 1)};
}

Seconds CostModel::get_recorded_duration(const std::string& class_name) const {
  const auto found = m_timings.find(class_name);
  return found == m_timings.end() ? Seconds() : found->second.duration;
}

Cost CostModel::estimate_timing(const Timing& timing, double method_ratio) const {
  // A single test has no others with which its warm-up could be measured.
  const bool is_warmup_known = timing.test_count > 1 || timing.warmup > Seconds();
  const Seconds warmup = std::min(is_warmup_known ? timing.warmup : m_median.warmup, timing.duration) *
                         (1 - k_recurring_warmup_ratio);
  const Seconds max_shared_setup =
      std::min(m_shared_setup * k_setup_noise_factor, m_shared_setup + k_max_setup_noise);
  const Seconds tests =
      std::max(timing.duration - warmup,
               k_min_test_time * static_cast<double>(std::max<std::size_t>(timing.test_count, 1)));
  const Seconds serial = tests * method_ratio + std::max(timing.setup - max_shared_setup, Seconds());
  return {k_host_startup + m_shared_setup, warmup, serial, serial / static_cast<double>(timing.concurrency),
          serial};
}

Cost CostModel::estimate_class(const TestClass& test_class) const {
  const auto found = m_timings.find(test_class.name);
  const double method_ratio = test_class.selected_methods.empty()
                                  ? 1
                                  : static_cast<double>(test_class.selected_methods.size()) /
                                        static_cast<double>(test_class.methods.size());
  return estimate_timing(found == m_timings.end() ? m_median : found->second, method_ratio);
}

Cost CostModel::estimate_module() const {
  Cost total{.startup = k_host_startup};
  for (const auto& [class_name, timing] : m_timings) {
    total.add_classes(estimate_timing(timing, 1));
  }
  return total;
}

void RunEstimate::add_classes(std::size_t module, const Cost& cost) {
  m_costs.resize(std::max(m_costs.size(), module + 1));
  m_costs[module].add_classes(cost);
}

Seconds RunEstimate::get_added_time(std::size_t module, const Cost& cost) const {
  const Cost current = module < m_costs.size() ? m_costs[module] : Cost();
  return std::max(cost.startup - current.startup, Seconds()) +
         std::max(cost.warmup - current.warmup, Seconds()) + cost.serial;
}

Seconds RunEstimate::get_serial_time() const {
  Seconds total{};
  for (const Cost& cost : m_costs) {
    total += cost.get_serial_time();
  }
  return total;
}

Seconds RunEstimate::get_wall_time(std::size_t processor_count) const {
  Seconds total{};
  Seconds longest{};
  for (const Cost& cost : m_costs) {
    total += cost.get_wall_time();
    longest = std::max(longest, cost.get_wall_time());
  }
  // Hosts share the processors, but together they are no slower than in sequence.
  const Seconds shared = get_serial_time() / static_cast<double>(std::max<std::size_t>(processor_count, 1));
  return m_costs.empty() ? Seconds() : k_command_startup + std::clamp(shared, longest, total);
}

} // namespace td::selection
