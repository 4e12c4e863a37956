#include "td/platform/attached_process.hpp"

#include "td/base/error.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

namespace td::platform {

ProcessExit run_attached_process(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& argument : command) {
    arguments.push_back(argument.data());
  }
  arguments.push_back(nullptr);
  pid_t child = 0;
  if (const int error =
          posix_spawnp(&child, arguments.front(), nullptr, nullptr, arguments.data(), environ)) {
    throw Error("cannot start " + command.front() + ": " + std::strerror(error));
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? ProcessExit{.code = WEXITSTATUS(status)}
                           : ProcessExit{.signal = WTERMSIG(status)};
}

} // namespace td::platform
