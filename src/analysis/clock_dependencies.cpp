// A trace shows the branches that were taken on the day of its recording. This pass follows the value of the
// clock through the data flow of the executed methods. A method that branches on it counts in its entirety,
// with all methods that its other branches call.

#include "executed_code.hpp"
#include "rules/library_rule.hpp"
#include "state_analyzer.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>
#include <utility>

namespace td::analysis {

using assembly::FlowNode;
namespace opcode = assembly::opcode;

namespace {

// A string or an object that is derived from a date is followed only within its method. Beyond that it is
// usually a name or a log record, and would taint nearly everything.
enum class Taint : std::uint8_t { none, local, propagating };

bool is_field_access(std::uint16_t code) {
  return code >= opcode::ldfld && code <= opcode::stsfld;
}

class ClockAnalysis {
public:
  ClockAnalysis(const std::vector<ExecutedMethod>& methods, CodeIndex& index)
      : m_methods(methods), m_index(index) {}

  // Returns the indexes of the methods that branch on the clock.
  std::set<std::size_t> find_branching_methods() {
    for (std::size_t method = 0; method < m_methods.size(); ++method) {
      visit_instructions(m_methods[method], true, [&](const assembly::Instruction& instruction) {
        if (is_clock_read(m_methods[method].method.get_metadata(), instruction)) {
          m_pending.insert(method);
        }
      });
    }
    if (!m_pending.empty()) {
      index_users();
    }
    while (!m_pending.empty()) {
      analyze_method(m_pending.extract(m_pending.begin()).value());
    }
    return m_branching;
  }

private:
  // A symbol stands for a field, for the results of a method, or for one of its arguments.
  static Hash get_argument_symbol(Hash method, std::size_t index) {
    return Hasher().add(method).add(index).finish();
  }

  static Hash get_virtual_symbol(std::string_view name) {
    return hash_bytes(name.substr(name.rfind('.') + 1));
  }

  // Returns the symbols under which callers know a method.
  static std::vector<Hash> get_definition_symbols(CodeReference method) {
    std::vector<Hash> symbols{get_member_key(method)};
    if ((method.get_metadata().get_number(method.token, column::method_flags) & flag::method_virtual) != 0) {
      symbols.push_back(get_virtual_symbol(get_member_name(method.get_metadata(), method.token)));
    }
    return symbols;
  }

  // Returns no symbol unless the operand is a first-party member.
  std::vector<Hash> get_operand_symbols(AssemblyFingerprint* assembly,
                                        const assembly::Instruction& instruction) {
    const CodeReference member{assembly, instruction.token};
    const bool is_method = has_method_operand(assembly->get_metadata(), instruction);
    if ((!is_method && !is_field_access(instruction.opcode)) ||
        m_index.resolve_declaring_type(member).assembly == nullptr) {
      return {};
    }
    const std::string_view name = get_member_name(assembly->get_metadata(), member.token);
    return instruction.opcode == opcode::callvirt
               ? std::vector{get_member_key(member), get_virtual_symbol(name)}
               : std::vector{get_member_key(member)};
  }

  void index_users() {
    for (std::size_t method = 0; method < m_methods.size(); ++method) {
      for (const Hash symbol : get_definition_symbols(m_methods[method].method)) {
        m_definitions[symbol].insert(method);
      }
      visit_instructions(m_methods[method], true, [&](const assembly::Instruction& instruction) {
        for (const Hash symbol : get_operand_symbols(m_methods[method].method.assembly, instruction)) {
          m_users[symbol].insert(method);
        }
      });
    }
  }

  void taint_symbol(Hash symbol, const std::set<std::size_t>& affected_methods) {
    if (m_tainted.insert(symbol).second) {
      m_pending.insert(affected_methods.begin(), affected_methods.end());
    }
  }

  static Taint get_taint(const assembly::Producers& producers, const std::vector<Taint>& taints) {
    Taint taint = Taint::none;
    for (const std::uint32_t producer : producers) {
      taint = std::max(taint, taints[producer]);
    }
    return taint;
  }

  Taint compute_taint(CodeReference method, const FlowNode& node, Taint input) {
    const Metadata& metadata = method.get_metadata();
    const auto is_tainted = [&](Hash symbol) {
      return m_tainted.contains(node.argument_index ? get_argument_symbol(symbol, *node.argument_index)
                                                    : symbol);
    };
    const std::vector<Hash> symbols = node.argument_index
                                          ? get_definition_symbols(method)
                                          : get_operand_symbols(method.assembly, node.instruction);
    if (is_clock_read(metadata, node.instruction) || std::ranges::any_of(symbols, is_tainted)) {
      return Taint::propagating;
    }
    constexpr std::uint16_t k_box = 0x8C;
    if (input == Taint::none || node.instruction.opcode == k_box) {
      return std::min(input, Taint::local);
    }
    if (!assembly::is_call(node.instruction)) {
      return input;
    }
    if (!symbols.empty() || get_member_name(metadata, node.instruction.token) == "TryFormat") {
      return Taint::none;
    }
    return assembly::read_call_signature(metadata, node.instruction.token).returns_reference
               ? Taint::local
               : Taint::propagating;
  }

  void propagate_from_node(CodeReference method, const FlowNode& node, const std::vector<Taint>& taints) {
    const std::uint16_t code = node.instruction.opcode;
    for (std::size_t index = 0; index < node.operands.size(); ++index) {
      if (get_taint(node.operands[index], taints) != Taint::propagating) {
        continue;
      }
      for (const Hash symbol : code == opcode::ret ? get_definition_symbols(method)
                                                   : get_operand_symbols(method.assembly, node.instruction)) {
        if (assembly::is_call(node.instruction)) {
          taint_symbol(get_argument_symbol(symbol, index + (code == opcode::newobj ? 1 : 0)),
                       m_definitions[symbol]);
        } else if (code == opcode::ret || code == opcode::stsfld || (code == opcode::stfld && index == 1)) {
          taint_symbol(symbol, m_users[symbol]);
        }
      }
    }
  }

  void analyze_method(std::size_t index) {
    const CodeReference method = m_methods[index].method;
    const std::vector<FlowNode> nodes = assembly::build_data_flow(
        method.get_metadata(),
        read_body(method.assembly->get_image(), method.token).value_or(assembly::MethodBody()));
    std::vector<Taint> taints(nodes.size());
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (std::size_t node = 0; node < nodes.size(); ++node) {
        Taint input = Taint::none;
        for (const assembly::Producers& operand : nodes[node].operands) {
          input = std::max(input, get_taint(operand, taints));
        }
        if (input != Taint::none &&
            (nodes[node].instruction.is_branch() || nodes[node].instruction.opcode == opcode::jump_table)) {
          m_branching.insert(index);
        }
        if (const Taint taint = compute_taint(method, nodes[node], input); taint > taints[node]) {
          taints[node] = taint;
          has_changed = true;
        }
      }
    }
    for (const FlowNode& node : nodes) {
      propagate_from_node(method, node, taints);
    }
    // The branches of the method determine its result.
    const assembly::CallSignature signature =
        assembly::read_call_signature(method.get_metadata(), method.token);
    if (m_branching.contains(index) && signature.returns_value && !signature.returns_reference) {
      for (const Hash symbol : get_definition_symbols(method)) {
        taint_symbol(symbol, m_users[symbol]);
      }
    }
  }

  const std::vector<ExecutedMethod>& m_methods;
  CodeIndex& m_index;
  std::unordered_map<Hash, std::set<std::size_t>> m_users;
  std::unordered_map<Hash, std::set<std::size_t>> m_definitions;
  std::set<Hash> m_tainted;
  std::set<std::size_t> m_pending;
  std::set<std::size_t> m_branching;
};

// Returns the methods that the blocks of `executed` that did not run would call, type initializers included.
std::vector<CodeReference> find_unexecuted_callees(const ExecutedMethod& executed, CodeIndex& index) {
  AssemblyFingerprint* assembly = executed.method.assembly;
  std::vector<CodeReference> callees;
  visit_instructions(executed, false, [&](const assembly::Instruction& instruction) {
    if (has_method_operand(assembly->get_metadata(), instruction)) {
      std::ranges::copy(index.resolve_callees(assembly, instruction), std::back_inserter(callees));
    } else if (instruction.opcode == opcode::ldsfld || instruction.opcode == opcode::ldsflda) {
      const CodeReference type = index.resolve_declaring_type({assembly, instruction.token});
      for (const Token method : type.assembly == nullptr
                                    ? assembly::Rows()
                                    : type.get_metadata().get_list(type.token, column::type_methods)) {
        if (get_member_name(type.get_metadata(), method) == ".cctor") {
          callees.push_back({type.assembly, method});
        }
      }
    }
  });
  return callees;
}

} // namespace

bool is_clock_read(const Metadata& metadata, const assembly::Instruction& instruction) {
  if (!has_method_operand(metadata, instruction)) {
    return false;
  }
  const std::string_view name = get_member_name(metadata, instruction.token);
  if (name == "get_Now" || name == "get_UtcNow" || name == "get_Today") {
    return get_declaring_type(metadata, instruction.token).get_table() == Table::type_ref;
  }
  return name == "GetUtcNow" || name == "GetLocalNow" ||
         std::ranges::any_of(get_library_rules(),
                             [&](const LibraryRule* rule) { return rule->is_clock_method(name); });
}

void collect_clock_dependencies(const std::vector<ExecutedMethod>& methods, DependencyCollector& collector) {
  CodeIndex& index = get_state_analyzer(collector.get_build()).get_index();
  std::set<CodeReference> entire_methods;
  std::vector<CodeReference> callees;
  for (const std::size_t branching : ClockAnalysis(methods, index).find_branching_methods()) {
    entire_methods.insert(methods[branching].method);
    std::ranges::copy(find_unexecuted_callees(methods[branching], index), std::back_inserter(callees));
  }
  entire_methods.merge(index.find_transitive_callees(std::move(callees)));
  for (const auto [assembly, method] : entire_methods) {
    collector.add_dependency({DependencyKind::method, index.get_path(assembly),
                              assembly->get_token_hasher().get_method_key(method),
                              assembly->format_name(method)});
  }
}

} // namespace td::analysis
