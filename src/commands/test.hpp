#pragma once

#include "td/commands/commands.hpp"
#include "td/commands/session.hpp"

namespace td::commands {

// The steps of `td test` after Session::try_load_suite, which returned `is_modeled`.
ExitStatus run_loaded_tests(Session& session, bool is_modeled);

} // namespace td::commands
