#pragma once

#include "td/commands/session.hpp"

namespace td::commands {

// Prints the classes that covered or read `file`, which is relative to the repository's root, in the latest
// recording.
void explain_file(const Session& session, const std::string& file);

} // namespace td::commands
