// Defines libFuzzer's entry points. scripts/fuzz selects the target with TD_FUZZ_TARGET. If that variable is
// unset, the program lists the targets.

#include "targets.hpp"
#include "td/base/files.hpp"
#include "td/platform/process.hpp"

#include <iostream>

namespace {

td::fuzz::Target selected_target;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

// Selects the target, and writes its seeds to the corpus directory, which is the last of `arguments`.
extern "C" int LLVMFuzzerInitialize(const int* argument_count, char*** arguments) {
  const std::optional<std::string> name = td::platform::get_variable("TD_FUZZ_TARGET");
  for (const td::fuzz::Target& target : td::fuzz::make_all_targets()) {
    if (!name) {
      std::cout << target.name << '\n';
    } else if (name == target.name) {
      selected_target = target;
    }
  }
  if (selected_target.read == nullptr) {
    std::cerr << (name ? "There is no target " + *name + ".\n" : "");
    std::exit(name ? 2 : 0);
  }
  const td::fs::path corpus = (*arguments)[*argument_count - 1];
  for (std::size_t index = 0; td::fs::is_directory(corpus) && index < selected_target.seeds.size(); ++index) {
    td::write_file(corpus / ("seed-" + std::to_string(index)), selected_target.seeds[index]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  selected_target.is_accepted({data, size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
