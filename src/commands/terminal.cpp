#include "td/commands/terminal.hpp"

#include "td/platform/terminal.hpp"

#include <utility>

namespace td::commands {

namespace {

constexpr auto k_log_progress_interval = std::chrono::seconds(15);
constexpr std::size_t k_max_progress_width = 79;

} // namespace

Terminal::Terminal(Verbosity verbosity)
    : m_style{.colour =
                  platform::is_terminal(stdout) && platform::get_variable("NO_COLOR").value_or("").empty(),
              .verbose = verbosity == Verbosity::verbose},
      m_is_silent(verbosity == Verbosity::silent), m_is_interactive(platform::is_terminal(stderr)) {}

Terminal::~Terminal() {
  write_text(stderr, "");
}

void Terminal::write_text(std::FILE* stream, std::string_view text) {
  if (m_is_silent) {
    return;
  }
  const std::lock_guard lock(m_mutex);
  if (std::exchange(m_shows_progress, false)) {
    std::fputs("\r\x1b[K", stderr);
  }
  const std::string masked = publish::mask_token(text);
  std::fwrite(masked.data(), 1, masked.size(), stream);
  std::fflush(stream);
}

void Terminal::print_lines(std::string_view lines) {
  write_text(stdout, lines);
}

void Terminal::forward_command(std::string_view line) {
  write_text(stderr, std::string(line) + "\n");
}

void Terminal::print_message(std::string_view message) {
  write_text(stdout, report::escape_commands(message) + "\n");
}

void Terminal::print_warning(std::string_view message) {
  write_text(stderr, "td: " + report::escape_commands(message) + "\n");
}

void Terminal::print_detail(std::string_view message) {
  if (m_style.verbose) {
    write_text(stderr, report::escape_commands(message) + "\n");
  }
}

void Terminal::print_progress(std::string_view message) {
  if (m_is_silent) {
    return;
  }
  const std::lock_guard lock(m_mutex);
  const std::string line = report::escape_commands(message);
  if (m_is_interactive) {
    std::fputs(("\r\x1b[K" + line.substr(0, k_max_progress_width)).c_str(), stderr);
    m_shows_progress = true;
  } else if (!m_since_progress || m_since_progress->get_elapsed() > k_log_progress_interval) {
    std::fputs((line + "\n").c_str(), stderr);
    m_since_progress.emplace();
  }
}

publish::Sink Terminal::make_sink() {
  return {.warn = [this](const std::string& message) { print_warning(message); },
          .detail = [this](const std::string& message) { print_detail(message); },
          .print = [this](const std::string& lines) { print_lines(lines); }};
}

} // namespace td::commands
