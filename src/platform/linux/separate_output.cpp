#include "td/platform/separate_output.hpp"

#include <utility>

namespace td::platform {

SeparateOutput run_with_separate_output(Command command) {
  const TemporaryDirectory directory;
  const fs::path error_file = directory.get_path() / "stderr";
  command.arguments.insert(command.arguments.begin(), {"-c", R"(exec "$@" 2>"$0")", error_file.string(),
                                                       std::exchange(command.program, "/bin/sh")});
  ProcessResult result = run_process(command);
  return {result.exit, std::move(result.output), read_file(error_file)};
}

} // namespace td::platform
