#include "td/audit/mutations.hpp"

namespace td::audit {

std::vector<std::string> list_default_mutation_kinds() {
  std::vector<std::string> kinds(std::begin(k_code_kinds), std::end(k_code_kinds));
  kinds.insert(kinds.end(), std::begin(k_metadata_kinds), std::end(k_metadata_kinds));
  kinds.emplace_back(k_source_kind);
  kinds.emplace_back(k_data_kind);
  kinds.insert(kinds.end(), std::begin(k_startup_kinds), std::end(k_startup_kinds));
  return kinds;
}

std::vector<std::string> list_mutation_kinds() {
  std::vector<std::string> kinds = list_default_mutation_kinds();
  kinds.emplace_back(k_revert_kind);
  return kinds;
}

} // namespace td::audit
