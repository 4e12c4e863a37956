// A greedy order by additional coverage per second. A class that covers a change and passes does not prove
// the change correct, so a covered change is discounted and not dropped (Zhang et al., ICSE 2013).

#include "td/selection/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <unordered_map>

namespace td::selection {

namespace {

// The factors of the value of a change for one class. A class that is named after the changed code asserts on
// its results, whereas others often merely pass through it.
constexpr double k_named_type_factor = 4;
constexpr double k_named_member_factor = 2;
constexpr double k_repeated_path_factor = 0.5; // A preceding class has executed the same blocks.
constexpr double k_min_value = 0.01;           // Orders the items without changes by their cost.
// The scores are computed again after each of the first items, and then whenever the order has grown by this
// fraction. That bounds the number of passes by a logarithm of the number of items.
constexpr std::size_t k_rescoring_divisor = 8;

class GreedyRanker {
public:
  explicit GreedyRanker(const std::vector<WorkItem>& items) : m_items(items), m_changes(items.size()) {
    std::unordered_map<Hash, std::uint32_t> subjects;
    std::unordered_map<DependencyId, std::uint32_t> paths;
    for (std::size_t index = 0; index < items.size(); ++index) {
      m_unavoidable_startup = std::min(m_unavoidable_startup, items[index].cost.startup);
      m_changes[index].reserve(items[index].changes.size());
      for (const CoveredChange& change : items[index].changes) {
        m_changes[index].push_back({subjects.try_emplace(change.subject, subjects.size()).first->second,
                                    paths.try_emplace(change.dependency, paths.size()).first->second,
                                    (change.is_type_named ? k_named_type_factor : 1) *
                                        (change.is_member_named ? k_named_member_factor : 1)});
      }
    }
    m_cover_counts.resize(subjects.size());
    m_subject_factors.resize(subjects.size(), 1);
    m_path_factors.resize(paths.size(), 1);
  }

  // Sorts `indices`, which identify the items of the next priority.
  void sort_tier(std::span<std::size_t> indices) {
    std::vector<double> scores(m_items.size());
    for (std::size_t sorted_count = 0; sorted_count < indices.size();) {
      const std::span<std::size_t> rest = indices.subspan(sorted_count);
      for (const std::size_t index : rest) {
        scores[index] = compute_score(index);
      }
      const std::size_t count = std::clamp<std::size_t>(sorted_count / k_rescoring_divisor, 1, rest.size());
      std::ranges::partial_sort(
          rest, rest.begin() + static_cast<std::ptrdiff_t>(count), [&](std::size_t left, std::size_t right) {
            return scores[left] != scores[right] ? scores[left] > scores[right] : left < right;
          });
      for (const std::size_t index : rest.first(count)) {
        add_item(index);
      }
      sorted_count += count;
    }
  }

private:
  // A CoveredChange with dense indices.
  struct Change {
    std::uint32_t subject;
    std::uint32_t path;
    double value;
  };

  double compute_score(std::size_t index) const {
    const WorkItem& item = m_items[index];
    double value = m_changes[index].empty() ? k_min_value : 0;
    for (const Change& change : m_changes[index]) {
      value += change.value * m_subject_factors[change.subject] * m_path_factors[change.path];
    }
    return value * std::sqrt(static_cast<double>(std::max<std::size_t>(item.test_count, 1))) /
           (m_estimate.get_added_time(item.module, item.cost) - m_unavoidable_startup).count();
  }

  void add_item(std::size_t index) {
    m_unavoidable_startup = {};
    m_estimate.add_classes(m_items[index].module, m_items[index].cost);
    for (const Change& change : m_changes[index]) {
      const double count = ++m_cover_counts[change.subject];
      m_subject_factors[change.subject] = 1 / ((1 + count) * (1 + count));
      m_path_factors[change.path] = k_repeated_path_factor;
    }
  }

  const std::vector<WorkItem>& m_items;
  std::vector<std::vector<Change>> m_changes; // By item.
  std::vector<std::uint32_t> m_cover_counts;
  std::vector<double> m_subject_factors;
  std::vector<double> m_path_factors;
  RunEstimate m_estimate;
  // Any first item starts a host, so that time must not hide the differences between their costs.
  Seconds m_unavoidable_startup = Seconds::max();
};

} // namespace

double Ranking::get_suite_ratio(const RunEstimate& estimate) const {
  const Seconds startup = items.empty() ? Seconds() : items.front().cost.startup;
  return suite_time > startup
             ? std::clamp((estimate.get_serial_time() - startup) / (suite_time - startup), 0.0, 1.0)
             : 1;
}

RunEstimate Ranking::estimate_required_items() const {
  RunEstimate estimate;
  for (const WorkItem& item : items) {
    if (item.is_required) {
      estimate.add_classes(item.module, item.cost);
    }
  }
  return estimate;
}

Ranking rank_items(std::vector<WorkItem> items, Seconds suite_time) {
  std::ranges::sort(items, std::less(), [](const WorkItem& item) {
    return std::tie(item.priority, item.module, item.class_names.front());
  });
  std::vector<std::size_t> order(items.size());
  std::iota(order.begin(), order.end(), 0);
  GreedyRanker ranker(items);
  for (std::size_t begin = 0, end = 0; begin < items.size(); begin = end) {
    while (end < items.size() && items[end].priority == items[begin].priority) {
      ++end;
    }
    ranker.sort_tier(std::span(order).subspan(begin, end - begin));
  }
  Ranking ranking{.suite_time = suite_time};
  ranking.items.reserve(items.size());
  for (const std::size_t index : order) {
    ranking.items.push_back(std::move(items[index]));
  }
  accumulate_times(ranking);
  return ranking;
}

void accumulate_times(Ranking& ranking) {
  RunEstimate estimate = ranking.estimate_required_items();
  std::unordered_map<Hash, const WorkItem*> last_items; // By subject.
  for (WorkItem& item : ranking.items) {
    if (!item.is_required) {
      estimate.add_classes(item.module, item.cost);
    }
    item.suite_ratio = ranking.get_suite_ratio(estimate);
    item.wall_time = estimate.get_wall_time();
    item.subject_count = item.new_subject_count = 0;
    for (const CoveredChange& change : item.changes) {
      const WorkItem*& last_item = last_items[change.subject];
      item.new_subject_count += last_item == nullptr ? 1 : 0;
      item.subject_count += last_item != &item ? 1 : 0;
      last_item = &item;
    }
  }
}

} // namespace td::selection
