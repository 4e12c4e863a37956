#include "traced_run.hpp"

#include "map_file.hpp"
#include "td/base/text.hpp"
#include "td/report/results.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace td::commands {

TracedRun::TracedRun(Session& session, const TestPlan& plan, report::Run& run, publish::Reporter& reporter)
    : m_session(session), m_run(run), m_reporter(reporter),
      m_listener{.on_result = [this](std::size_t module,
                                     const TestResult& test) { m_reporter.add_result(module, test); },
                 .on_class = [this](const std::vector<TestResult>& tests) { print_class(tests); },
                 .on_retry = [this](const std::vector<TestResult>& tests) { print_failures(tests); },
                 .on_rerun = [this](std::size_t module) { m_reporter.begin_rerun(module); },
                 .on_note = [this](const std::string& message) { add_note(message); }},
      m_build(session.suite, session.map, session.options.rules) {
  try_step([&] {
    if (session.map_error) {
      prepare_map(session.suite.map_file, session.terminal);
    }
    m_recorder.emplace(session.suite, plan, session.options.recording, m_build,
                       session.workers == nullptr ? m_workers : *session.workers, m_listener,
                       session.terminal);
  });
}

bool TracedRun::try_step(const std::function<void()>& step) {
  std::string cause;
  try {
    step();
    return true;
  } catch (const Error& error) {
    cause = error.what();
  } catch (const fs::filesystem_error& error) {
    cause = error.what();
  }
  m_recorder.reset();
  add_note("No more traces are stored: " + cause);
  return false;
}

recording::SelectionRecorder::BatchResult TracedRun::record_batch(const TestPlan& batch) {
  recording::SelectionRecorder::BatchResult result{recording::Results(batch.size()), batch};
  const Stopwatch stopwatch;
  if (m_recorder && !try_step([&] { result = m_recorder->record_batch(batch); })) {
    for (std::size_t module = 0; module < batch.size(); ++module) {
      m_reporter.begin_rerun(module);
    }
  }
  m_run.test_time += stopwatch.get_elapsed();
  return result;
}

void TracedRun::finish_recording() {
  if (m_recorder) {
    try_step([&] { m_recorder->finish_recording(!report::has_failed(m_run)); });
  }
}

void TracedRun::add_note(const std::string& message) {
  m_session.terminal.print_message(message);
  m_run.notes.push_back(message);
}

void TracedRun::print_failures(const std::vector<TestResult>& tests) {
  for (const TestResult& test : tests) {
    if (is_failure(test.outcome) && m_printed_failures.emplace(test.class_name, test.display_name).second) {
      m_session.terminal.print_message("  Failed " + report::get_full_name(test));
      for (const std::string& line : split(test.message + '\n' + test.stack_trace, '\n')) {
        m_session.terminal.print_message("    " + line);
      }
    }
  }
}

void TracedRun::print_class(const std::vector<TestResult>& tests) {
  print_failures(tests);
  if (!tests.empty() && std::ranges::none_of(tests, is_failure, &TestResult::outcome)) {
    m_session.terminal.print_message(fmt::format("  Passed {} ({})", tests.front().class_name,
                                                 format_count(tests.size(), "test", "tests")));
  }
}

} // namespace td::commands
