// Computes a StateAnalyzer::Summary from the data flow of one method.

#include "state_analyzer.hpp"
#include "state_heuristics.hpp"

#include <algorithm>

namespace td::analysis {

using assembly::FlowNode;
namespace opcode = assembly::opcode;

namespace {

constexpr Hash k_first_argument_label = 0x100;
constexpr Hash k_argument_label_count = 0x10000;

// Returns true if the opcode `code` is stind, stobj, stfld, stelem or initobj.
bool is_indirect_store(std::uint16_t code) {
  return (code >= 0x51 && code <= 0x57) || code == 0x81 || code == opcode::stfld ||
         (code >= 0x9B && code <= 0xA2) || code == 0xA4 || code == 0xFE15;
}

// Returns true if the result of the opcode `code` aliases its first operand: a variable access, a cast, or a
// load of a field, an element or a reference.
bool is_pass_through(std::uint16_t code) {
  constexpr std::uint16_t k_codes[] = {
      0x50, opcode::castclass, opcode::isinst, opcode::ldfld, opcode::ldflda, 0x8F, 0x9A, 0xA3, 0xA5};
  return code <= 0x13 || (code >= 0xFE09 && code <= 0xFE0E) || std::ranges::count(k_codes, code) > 0;
}

} // namespace

bool StateAnalyzer::is_argument_label(Hash label) {
  return label - k_first_argument_label < k_argument_label_count;
}

class StateAnalyzer::MethodAnalysis {
public:
  MethodAnalysis(StateAnalyzer& analyzer, CodeReference method, const assembly::MethodBody& body, int depth)
      : m_analyzer(analyzer), m_method(method), m_metadata(method.get_metadata()), m_depth(depth),
        m_nodes(assembly::build_data_flow(m_metadata, body)), m_labels(m_nodes.size()) {}

  Summary compute_summary() {
    // A second pass carries labels around loops, and a third through a variable that is assigned in one.
    for (int pass = 0; pass < 3; ++pass) {
      for (std::size_t index = 0; index < m_nodes.size(); ++index) {
        m_labels[index].merge(compute_labels(m_nodes[index]));
      }
    }
    for (m_node_index = 0; m_node_index < m_nodes.size(); ++m_node_index) {
      add_effects(m_nodes[m_node_index]);
    }
    for (auto& [label, is_cache_update] : m_summary.written) {
      is_cache_update = is_cache_update || (m_store_counts[label] == 1 && m_tested.contains(label));
    }
    add_value_sources();
    m_summary.depth = m_depth;
    return std::move(m_summary);
  }

private:
  Labels get_operand_labels(const FlowNode& node, std::size_t operand) const {
    Labels labels;
    for (const std::uint32_t producer :
         operand < node.operands.size() ? node.operands[operand] : assembly::Producers()) {
      labels.insert(m_labels[producer].begin(), m_labels[producer].end());
    }
    return labels;
  }

  Labels to_labels(const std::optional<StateWrite>& state) {
    return state ? Labels{m_analyzer.register_state(*state)} : Labels();
  }

  CodeReference get_operand(const FlowNode& node) const {
    return {m_method.assembly, node.instruction.token};
  }

  bool is_first_party(const FlowNode& node) {
    return m_analyzer.m_index.resolve_declaring_type(get_operand(node)).assembly != nullptr;
  }

  std::vector<const Summary*> get_callee_summaries(const FlowNode& call) {
    std::vector<const Summary*> summaries;
    for (const CodeReference callee :
         m_depth > 0 ? m_analyzer.m_index.resolve_callees(m_method.assembly, call.instruction)
                     : std::vector<CodeReference>()) {
      summaries.push_back(&m_analyzer.get_summary(callee, m_depth - 1));
    }
    return summaries;
  }

  // Translates a label of the callee into the labels of this method.
  Labels translate_label(const FlowNode& call, Hash label) const {
    return is_argument_label(label)
               ? get_operand_labels(call, label - k_first_argument_label -
                                              (call.instruction.opcode == opcode::newobj ? 1 : 0))
               : Labels{label};
  }

  Labels compute_call_labels(const FlowNode& call) {
    const std::string_view name = get_member_name(m_metadata, call.instruction.token);
    if (!is_first_party(call)) {
      return call.operands.empty() && name.starts_with("get_")
                 ? to_labels(find_state_exposed_by(get_operand(call)))
             : may_return_part_of_operand(name) ? get_operand_labels(call, 0)
                                                : Labels();
    }
    Labels labels;
    for (const Summary* summary : get_callee_summaries(call)) {
      for (const Hash label : summary->returned) {
        labels.merge(translate_label(call, label));
      }
    }
    return labels;
  }

  Labels compute_labels(const FlowNode& node) {
    const std::uint16_t code = node.instruction.opcode;
    if (code == opcode::call || code == opcode::callvirt) {
      return compute_call_labels(node);
    }
    if ((code == opcode::ldsfld || code == opcode::ldsflda) && !is_first_party(node)) {
      return to_labels(find_state_exposed_by(get_operand(node)));
    }
    Labels labels = to_labels(m_analyzer.find_loaded_state(m_method.assembly, node.instruction));
    if (is_pass_through(code)) {
      labels.merge(get_operand_labels(node, 0));
    }
    if (node.argument_index) {
      labels.insert(k_first_argument_label + *node.argument_index);
    }
    return labels;
  }

  void add_write(const Labels& labels, bool is_cache_update) {
    for (const Hash label : labels) {
      m_summary.written.try_emplace(label, true).first->second &= is_cache_update;
      ++m_store_counts[label];
      m_store_nodes.emplace(m_node_index, label);
    }
  }

  // Walks the data flow backwards from the stores and the branches.
  void add_value_sources() {
    std::vector<std::uint32_t> pending;
    for (const auto& [node, label] : m_store_nodes) {
      const auto written = m_summary.written.find(label);
      if (!is_argument_label(label) && (written == m_summary.written.end() || !written->second)) {
        m_summary.stored.insert(label);
        pending.push_back(node);
      }
    }
    for (std::uint32_t node = 0; node < m_nodes.size() && !m_summary.stored.empty(); ++node) {
      if (m_nodes[node].instruction.is_branch()) {
        pending.push_back(node);
      }
    }
    for (std::set<std::uint32_t> visited; !pending.empty();) {
      const FlowNode& node = m_nodes[pending.back()];
      pending.pop_back();
      for (const assembly::Producers& operand : node.operands) {
        std::ranges::copy_if(operand, std::back_inserter(pending),
                             [&](std::uint32_t producer) { return visited.insert(producer).second; });
      }
      if (assembly::is_call(node.instruction)) {
        std::ranges::copy(m_analyzer.m_index.resolve_callees(m_method.assembly, node.instruction),
                          std::inserter(m_summary.value_sources, m_summary.value_sources.end()));
      }
    }
  }

  bool has_producer(const assembly::Producers& producers,
                    const std::function<bool(const FlowNode&)>& matches) const {
    return std::ranges::any_of(producers, [&](std::uint32_t producer) { return matches(m_nodes[producer]); });
  }

  void add_call_effects(const FlowNode& call) {
    const bool has_this = assembly::read_call_signature(m_metadata, call.instruction.token).has_this;
    if (is_first_party(call)) {
      for (const Summary* summary : get_callee_summaries(call)) {
        for (const auto& [label, is_cache_update] : summary->written) {
          if (is_argument_label(label)) {
            add_write(translate_label(call, label), is_cache_update);
          } else if (!is_cache_update) {
            m_store_nodes.emplace(m_node_index, label);
          }
        }
      }
    } else if (const Mutation mutation = classify_mutation(get_operand(call), has_this);
               mutation != Mutation::none && call.instruction.opcode != opcode::newobj) {
      add_write(get_operand_labels(call, 0), mutation == Mutation::cache_update);
    } else if (is_lookup(get_member_name(m_metadata, call.instruction.token))) {
      m_tested.merge(get_operand_labels(call, 0));
    } else if (!has_this) {
      add_write(to_labels(find_state_set_by(get_operand(call))), false);
      // A static field that is passed by reference may be an out argument.
      for (std::size_t index = 1; index < call.operands.size(); ++index) {
        if (has_producer(call.operands[index],
                         [](const FlowNode& node) { return node.instruction.opcode == opcode::ldsflda; })) {
          add_write(get_operand_labels(call, index), false);
        }
      }
    }
  }

  void add_static_store(const FlowNode& store) {
    const CodeReference field = get_operand(store);
    const Labels labels = to_labels(is_first_party(store) ? m_analyzer.find_static_field_state(field)
                                                          : find_state_exposed_by(field));
    constexpr std::uint16_t k_add = 0x58;
    const bool is_counter = has_producer(store.operands[0], [&](const FlowNode& node) {
      return node.instruction.opcode == k_add && get_operand_labels(node, 0) == labels;
    });
    add_write(labels, is_counter);
  }

  void add_effects(const FlowNode& node) {
    const std::uint16_t code = node.instruction.opcode;
    constexpr std::uint16_t k_compare_equal = 0xFE01;
    if (assembly::is_call(node.instruction)) {
      add_call_effects(node);
    } else if (code == opcode::stsfld) {
      add_static_store(node);
    } else if (is_indirect_store(code)) {
      add_write(get_operand_labels(node, 0), false);
    } else if (code == opcode::ret) {
      m_summary.returned.merge(get_operand_labels(node, 0));
    } else if ((node.instruction.is_branch() && node.operands.size() == 1) || code == k_compare_equal) {
      // A static reference that is tested and then stored once is initialized lazily.
      const auto is_reference_load = [&](const FlowNode& load) {
        return load.instruction.opcode == opcode::ldsfld &&
               static_cast<std::uint8_t>(
                   assembly::Cursor(get_field_signature(get_operand(load)), 1).read_u8()) >=
                   assembly::element::string;
      };
      if (!node.operands.empty() && has_producer(node.operands[0], is_reference_load)) {
        m_tested.merge(get_operand_labels(node, 0));
      }
    }
  }

  StateAnalyzer& m_analyzer;
  CodeReference m_method;
  const Metadata& m_metadata;
  int m_depth;
  std::vector<FlowNode> m_nodes;
  std::vector<Labels> m_labels;   // Indexed by node.
  std::uint32_t m_node_index = 0; // The node whose effects are being added.
  std::set<std::pair<std::uint32_t, Hash>> m_store_nodes;
  Labels m_tested;
  std::map<Hash, std::size_t> m_store_counts;
  Summary m_summary;
};

const StateAnalyzer::Summary& StateAnalyzer::get_summary(CodeReference method, int depth) {
  if (m_summaries[method].depth < depth) {
    const std::optional<assembly::MethodBody> body = read_body(method.assembly->get_image(), method.token);
    Summary summary = body ? MethodAnalysis(*this, method, *body, depth).compute_summary()
                           : Summary{.depth = k_reference_depth};
    m_summaries[method] = std::move(summary);
  }
  return m_summaries[method];
}

} // namespace td::analysis
