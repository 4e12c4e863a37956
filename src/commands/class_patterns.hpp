#pragma once

#include "td/commands/session.hpp"

namespace td::commands {

// Returns a warning for each class pattern of td.json that matches no test class. A module's classes come
// from its plan and results in `run`, else from its recorded test discovery. Returns std::nullopt if the
// classes of a module that td can filter are unknown.
std::optional<std::vector<std::string>> check_class_patterns(const Session& session, const report::Run& run);

// Prints the warnings of check_class_patterns for the finished `run`, and adds them to its notes.
void report_class_patterns(const Session& session, report::Run& run);

} // namespace td::commands
