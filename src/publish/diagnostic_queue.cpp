#include "diagnostic_queue.hpp"

#include "td/base/error.hpp"
#include "td/report/plain_text.hpp"

#include <fmt/core.h>

#include <utility>

namespace td::publish {

namespace {

constexpr std::size_t k_max_warning_count = 10;
constexpr std::size_t k_max_diagnostic_size = 1000;

} // namespace

void DiagnosticQueue::add_warning(std::string_view message) {
  add_entry(true, message);
}

void DiagnosticQueue::add_detail(std::string_view message) {
  add_entry(false, message);
}

bool DiagnosticQueue::try_step(std::string_view action, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    add_warning(fmt::format("cannot {}: {}", action, error.what()));
    return false;
  }
}

void DiagnosticQueue::flush_messages() {
  std::vector<Entry> entries;
  {
    const std::scoped_lock lock(m_mutex);
    entries = std::exchange(m_entries, {});
  }
  std::size_t warning_count = 0;
  for (const Entry& entry : entries) {
    const bool is_shown = entry.is_warning && ++warning_count <= k_max_warning_count;
    if (const auto& callback = is_shown ? m_sink.warn : m_sink.detail) {
      callback(entry.text);
    }
  }
  if (warning_count > k_max_warning_count && m_sink.warn) {
    m_sink.warn(
        fmt::format("{} more reporting warnings (-v lists all)", warning_count - k_max_warning_count));
  }
}

void DiagnosticQueue::print_lines(const std::string& lines) {
  if (!lines.empty() && m_sink.print) {
    m_sink.print(lines);
  }
}

void DiagnosticQueue::add_entry(bool is_warning, std::string_view message) {
  std::string text = report::escape_commands(
      report::join_lines(report::truncate_text(m_masker.mask_text(message), k_max_diagnostic_size)));
  const std::scoped_lock lock(m_mutex);
  m_entries.push_back({is_warning, std::move(text)});
}

} // namespace td::publish
