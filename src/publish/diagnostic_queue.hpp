#pragma once

#include "td/publish/reporter.hpp"
#include "token_masker.hpp"

#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace td::publish {

// Queues warnings and verbose messages from any thread until the owning thread calls flush_messages.
class DiagnosticQueue {
public:
  DiagnosticQueue(Sink sink, TokenMasker masker) : m_sink(std::move(sink)), m_masker(std::move(masker)) {}

  void add_warning(std::string_view message);
  void add_detail(std::string_view message);
  // Calls `step` and returns true. If it throws anything but Interrupted, adds the warning "cannot `action`:
  // CAUSE" and returns false.
  bool try_step(std::string_view action, const std::function<void()>& step);

  void flush_messages();
  void print_lines(const std::string& lines);

  const TokenMasker& get_masker() const { return m_masker; }

private:
  struct Entry {
    bool is_warning;
    std::string text;
  };

  void add_entry(bool is_warning, std::string_view message);

  Sink m_sink;
  TokenMasker m_masker;
  std::mutex m_mutex;
  std::vector<Entry> m_entries;
};

} // namespace td::publish
