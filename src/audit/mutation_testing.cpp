#include "mutation_testing.hpp"

#include "audit_maps.hpp"
#include "mutant_coverage.hpp"
#include "mutant_tester.hpp"
#include "reverted_fixes.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"
#include "td/map/map.hpp"
#include "td/platform/capacity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>

namespace td::audit {

namespace {

// Mutants that need a build are tested last, so those in assemblies may use only this part of the time limit.
constexpr double k_assembly_time_ratio = 0.75;
constexpr std::size_t k_max_default_worker_count = 4;
// Each worker builds its own copy of the repository, which takes as long as several mutants.
constexpr std::size_t k_min_mutants_per_worker = 20;

// Returns the mutants to test in `repository`. They are the same in each copy with the same map.
std::vector<Mutant> choose_mutants(const ScratchRepository& repository, const TestDriver& driver,
                                   const Options& options) {
  const std::vector<std::string> kinds =
      options.kinds.empty() ? list_default_mutation_kinds() : options.kinds;
  const std::vector<std::string> tracked_files = split(repository.run_git({"ls-files", "-z"}), '\0');
  const SolutionLayout layout = driver.get_solution_layout();
  MutantsByKind candidates = find_mutants(layout, tracked_files);
  if (std::ranges::count(kinds, k_revert_kind) > 0) {
    candidates[std::string(k_revert_kind)] = find_reverted_fixes(repository, layout);
  }
  classify_mutants(candidates, driver.get_suite(), driver.get_map(), tracked_files);
  std::vector<Mutant> mutants = draw_mutants(candidates, kinds, options.mutant_count, options.seed);
  if (mutants.empty()) {
    throw Error("the repository has no code or data to mutate with the kinds " + join(kinds, ", "));
  }
  return mutants;
}

std::size_t count_workers(const TestDriver& driver, std::size_t mutant_count, const Options& options,
                          commands::Terminal& terminal) {
  if (options.worker_count > 0) {
    return std::min(options.worker_count, mutant_count);
  }
  const std::size_t count = std::min<std::size_t>(
      {k_max_default_worker_count, platform::get_processor_count(), mutant_count / k_min_mutants_per_worker});
  const std::optional<std::string> resource =
      driver.has_test_hooks() ? "your targets hook the test run" : find_shared_resource(driver.get_map());
  if (count > 1 && resource) {
    terminal.print_detail(fmt::format("Mutants are tested one at a time, since {}.", *resource));
  }
  return resource ? 1 : std::max<std::size_t>(count, 1);
}

// Hands out the indices of `mutants` to the workers, and collects their results. Thread-safe.
class MutantQueue {
public:
  // `remaining_time` is what is left of `time_limit`.
  MutantQueue(const std::vector<Mutant>& mutants, Seconds time_limit, Seconds remaining_time,
              commands::Terminal& terminal)
      : m_mutants(mutants), m_time_limit(time_limit), m_remaining_time(remaining_time), m_terminal(terminal) {
  }

  // Tests mutants until none is left. `own_mutants` are the queue's mutants in the repository of `tester`.
  void run_worker(MutantTester& tester, const std::vector<Mutant>& own_mutants) {
    while (const std::optional<std::size_t> index = take_index()) {
      store_result(*index,
                   tester.test_mutant(own_mutants[*index], m_remaining_time - m_stopwatch.get_elapsed()));
    }
  }

  void store_result(std::size_t index, MutantResult result) {
    // A signal also reaches the test host, whose exit would look like a failure.
    platform::throw_if_interrupted();
    const std::lock_guard lock(m_mutex);
    m_terminal.print_detail(describe_mutant_result(m_results[index] = std::move(result)));
    const Seconds expected_time = m_stopwatch.get_elapsed() / static_cast<double>(m_results.size()) *
                                  static_cast<double>(m_mutants.size() - m_results.size());
    const auto is_missed = [](const auto& entry) { return entry.second.outcome == MutantOutcome::missed; };
    m_terminal.print_progress(fmt::format(
        "Tested {} of {} mutants, {} missed; about {} remaining.", m_results.size(), m_mutants.size(),
        std::ranges::count_if(m_results, is_missed),
        format_duration(std::clamp(m_remaining_time - m_stopwatch.get_elapsed(), Seconds(), expected_time))));
  }

  void cancel() {
    const std::lock_guard lock(m_mutex);
    m_next_index = m_mutants.size();
  }

  // Returns the results by the index of their mutant. No worker may be running.
  std::map<std::size_t, MutantResult>& get_results() { return m_results; }

private:
  std::optional<std::size_t> take_index() {
    const std::lock_guard lock(m_mutex);
    while (m_next_index < m_mutants.size()) {
      const bool must_reserve_time =
          !m_mutants[m_next_index++].needs_build() && m_mutants.back().needs_build();
      if (m_remaining_time - m_stopwatch.get_elapsed() >
          m_time_limit * (must_reserve_time ? 1 - k_assembly_time_ratio : 0)) {
        return m_next_index - 1;
      }
    }
    return std::nullopt;
  }

  const std::vector<Mutant>& m_mutants;
  Seconds m_time_limit;
  Seconds m_remaining_time;
  commands::Terminal& m_terminal;
  Stopwatch m_stopwatch;
  std::mutex m_mutex;
  std::size_t m_next_index = 0;
  std::map<std::size_t, MutantResult> m_results;
};

// What a further worker takes from the first one.
struct WorkerSetup {
  const commands::Options& user_options;
  const Options& options;
  const fs::path& map_file;
  const fs::path& aged_map;
  const std::vector<Mutant>& mutants;
  const FailedClasses& baseline_failures;
};

// Tests mutants in a new copy of the repository, unless it behaves differently from the first one.
void run_further_worker(const WorkerSetup& setup, MutantQueue& queue, commands::Terminal& terminal) {
  try {
    const ScratchRepository repository(setup.user_options);
    write_file(repository.get_options().map, read_file(setup.map_file));
    MutantTester tester(repository.get_options(), setup.aged_map);
    const std::vector<Mutant> mutants = choose_mutants(repository, tester.get_driver(), setup.options);
    const auto get_location = [](const Mutant& mutant) { return mutant.kind + mutant.mutation.location; };
    if (tester.get_baseline_failures() != setup.baseline_failures ||
        !std::ranges::equal(mutants, setup.mutants, std::equal_to(), get_location, get_location)) {
      throw Error("its copy of the repository has other failing tests or other mutants than the first one");
    }
    queue.run_worker(tester, mutants);
  } catch (const Interrupted&) {
    queue.cancel();
  } catch (const std::exception& error) {
    terminal.print_warning(fmt::format("a worker of the audit stopped: {}", summarize_error(error.what())));
  }
}

void run_workers(const WorkerSetup& setup, MutantTester& tester, MutantQueue& queue,
                 commands::Terminal& terminal) {
  const std::size_t worker_count =
      count_workers(tester.get_driver(), setup.mutants.size(), setup.options, terminal);
  {
    std::vector<std::jthread> threads;
    while (threads.size() + 1 < worker_count) {
      threads.emplace_back([&] { run_further_worker(setup, queue, terminal); });
    }
    try {
      queue.run_worker(tester, setup.mutants);
    } catch (...) {
      queue.cancel();
      throw;
    }
  }
  // Another worker's tests may have caused a failure, so a miss must recur without them.
  for (const auto& [index, result] : queue.get_results()) {
    if (worker_count > 1 && result.outcome == MutantOutcome::missed) {
      queue.store_result(index, tester.test_mutant(setup.mutants[index]));
    }
  }
}

} // namespace

std::vector<MutantResult> test_mutants(const ScratchRepository& repository,
                                       const commands::Options& user_options, const Options& options,
                                       commands::Terminal& terminal) {
  const Stopwatch stopwatch;
  const fs::path& map_file = repository.get_options().map;
  const fs::path aged_map = options.map_age > 0 ? map_file.parent_path() / "aged-map.db" : fs::path();
  if (!aged_map.empty()) {
    terminal.print_progress("Recording the old map.");
    record_aged_map(repository, options.map_age, aged_map);
  }
  terminal.print_progress("Updating the map of the scratch repository.");
  commands::Terminal silent_terminal(commands::Verbosity::silent);
  commands::run_record_command(repository.get_options(), silent_terminal);
  if (!aged_map.empty()) {
    copy_discovery_traces(map::load_map(map_file), aged_map);
  }
  MutantTester tester(repository.get_options(), aged_map);
  const std::vector<Mutant> mutants = choose_mutants(repository, tester.get_driver(), options);

  MutantQueue queue(mutants, options.time_limit, options.time_limit - stopwatch.get_elapsed(), terminal);
  try {
    run_workers({user_options, options, map_file, aged_map, mutants, tester.get_baseline_failures()}, tester,
                queue, terminal);
  } catch (const Interrupted&) { // NOLINT(bugprone-empty-catch): run_audit throws it again after the summary.
  }
  std::vector<MutantResult> results;
  for (auto& [index, result] : queue.get_results()) {
    results.push_back(std::move(result));
  }
  return results;
}

} // namespace td::audit
