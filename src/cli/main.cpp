#include "td/cli/cli.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(td::cli::run_command_line({argv + 1, argv + argc}));
}
