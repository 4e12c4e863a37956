#include "executed_code.hpp"
#include "state_analyzer.hpp"
#include "td/assembly/blocks.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>

namespace td::analysis {

void visit_instructions(const ExecutedMethod& executed, bool has_run,
                        const std::function<void(const assembly::Instruction&)>& visit) {
  const std::optional<assembly::MethodBody> body =
      read_body(executed.method.assembly->get_image(), executed.method.token);
  const std::vector<assembly::Block> blocks =
      body ? assembly::split_into_blocks(*body) : std::vector<assembly::Block>();
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    if ((executed.hit_flags.empty() || executed.hit_flags.at(index) != '\0') == has_run) {
      for (assembly::Cursor code(blocks[index].code); !code.is_at_end();) {
        visit(assembly::read_instruction(code));
      }
    }
  }
}

void collect_state_dependencies(const std::vector<ExecutedMethod>& methods, DependencyCollector& collector) {
  StateAnalyzer& analyzer = get_state_analyzer(collector.get_build());
  std::set<StateWrite> reads;
  std::set<StateWrite> writes;
  std::set<std::pair<CodeReference, StateWrite>> stores;
  std::set<CodeReference> executed_methods;
  for (const ExecutedMethod& executed : methods) {
    const CodeReference method = executed.method;
    visit_instructions(executed, true, [&](const assembly::Instruction& instruction) {
      if (std::optional<StateWrite> state = analyzer.find_loaded_state(method.assembly, instruction)) {
        reads.insert(std::move(*state));
      }
    });
    std::ranges::copy(analyzer.find_direct_writes(method), std::inserter(writes, writes.end()));
    stores.merge(analyzer.find_value_sources(method));
    for (const StateWrite& write : analyzer.find_writes(method)) {
      if (!write.is_cache_update) {
        stores.emplace(method, write);
      }
    }
    executed_methods.insert(method);
  }
  for (const auto& [method, state] : stores) {
    if (executed_methods.contains(method)) {
      collector.add_with_checksum(
          make_marker(DependencyKind::state_write, state,
                      {method.assembly->get_token_hasher().get_method_key(method.token)}));
    }
  }
  for (const StateWrite& state : reads) {
    collector.add_with_checksum(make_marker(DependencyKind::state_read, state));
  }
  // Any code of the class may change what it leaves in a cache or a counter.
  for (const StateWrite& state : writes) {
    if (state.is_first_party && state.is_cache_update) {
      collector.add_with_checksum(make_marker(DependencyKind::state_write, state));
    }
  }
}

} // namespace td::analysis
