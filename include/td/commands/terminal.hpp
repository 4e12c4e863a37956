#pragma once

#include "td/base/logger.hpp"
#include "td/base/time.hpp"
#include "td/publish/reporter.hpp"
#include "td/report/console.hpp"

#include <mutex>

namespace td::commands {

enum class Verbosity : std::uint8_t { silent, normal, verbose };

// Writes results to standard output, and progress, warnings and details to standard error. Thread-safe.
class Terminal final : public Logger {
public:
  explicit Terminal(Verbosity verbosity);
  ~Terminal() override;

  report::Style get_style() const { return m_style; }

  // Writes complete lines that are already escaped for a CI log.
  void print_lines(std::string_view lines);
  // Escapes `message` and writes it to standard output.
  void print_message(std::string_view message);
  void print_warning(std::string_view message) override;
  void print_detail(std::string_view message) override;
  // If standard error is not a terminal, prints at most one line every 15 s.
  void print_progress(std::string_view message) override;
  void forward_command(std::string_view line) override;

  publish::Sink make_sink();

private:
  void write_text(std::FILE* stream, std::string_view text);

  std::mutex m_mutex;
  report::Style m_style;
  bool m_is_silent;
  bool m_is_interactive;
  bool m_shows_progress = false;
  std::optional<Stopwatch> m_since_progress;
};

} // namespace td::commands
