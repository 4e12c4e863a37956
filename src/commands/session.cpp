#include "td/commands/session.hpp"

#include "td/map/map.hpp"

namespace td::commands {

Session::Session(const Options& command_options, Terminal& output)
    : options(command_options), terminal(output),
      suite(options.directory, options.dotnet_arguments, options.map) {}

void Session::load_map() {
  is_map_loaded = true;
  try {
    map = map::load_map(suite.map_file);
  } catch (const Error& error) {
    map_error = error.what();
  }
}

bool Session::try_load_suite() {
  if (!is_map_loaded) {
    load_map();
  }
  const bool is_modeled = suite.load_projects(map, suite::Evaluation::cached, terminal);
  if (options.records_traces) {
    suite.set_initial_manifest();
  }
  return is_modeled;
}

void Session::load_suite() {
  if (!try_load_suite()) {
    throw Error("td cannot select tests here, and td test runs your dotnet test command unchanged, since " +
                suite.workspace.fallback_reason);
  }
}

selection::Policy Session::get_policy(selection::Purpose purpose) const {
  selection::Policy policy{
      .purpose = purpose, .rules = options.rules, .shard = options.shard, .has_map = !map_error};
  if (purpose == selection::Purpose::test) {
    policy.run_all_option = options.run_all;
  } else if (options.full) {
    policy.run_all_option = "--full";
  }
  return policy;
}

} // namespace td::commands
