#include "td/platform/terminal.hpp"

#include "td/platform/process.hpp"

#include <unistd.h>

namespace td::platform {

bool is_terminal(std::FILE* stream) {
  return isatty(fileno(stream)) != 0 && get_variable("TERM") != "dumb";
}

} // namespace td::platform
