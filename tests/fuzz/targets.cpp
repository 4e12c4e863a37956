#include "targets.hpp"

#include "td/base/error.hpp"
#include "td/base/files.hpp"

namespace td::fuzz {

bool Target::is_accepted(std::string_view bytes) const {
  try {
    read(bytes);
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::vector<Target> make_all_targets() {
  std::vector<Target> all;
  for (const std::vector<Target>& module_targets :
       {make_assembly_targets(), make_analysis_targets(), make_coverage_targets(), make_git_targets(),
        make_runner_targets()}) {
    all.insert(all.end(), module_targets.begin(), module_targets.end());
  }
  return all;
}

void check_invariant(bool condition, const char* invariant) {
  if (!condition) {
    throw std::logic_error(invariant);
  }
}

const std::string& get_sample_assembly() {
  static const std::string k_bytes = read_file(TD_SAMPLE);
  return k_bytes;
}

} // namespace td::fuzz
