#include "td/assembly/data_flow.hpp"

#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace td::assembly {

namespace {

struct StackEffect {
  std::uint32_t pop_count = 0;
  bool pushes = false;
};

// ECMA-335 III, indexed by the opcode's last byte, plus 256 for two-byte opcodes. Calls, dup and ret are not
// in it.
constexpr std::array<StackEffect, 512> k_stack_effects = [] {
  std::array<StackEffect, 512> effects{};
  const auto set_ranges = [&](StackEffect effect, std::initializer_list<std::array<std::size_t, 2>> ranges) {
    for (const auto [first, last] : ranges) {
      for (std::size_t index = first; index <= std::max(first, last); ++index) {
        effects[index] = effect;
      }
    }
  };
  // Loads of variables, constants, static fields and tokens.
  set_ranges({0, true}, {{0x02, 0x09},
                         {0x0E, 0x0F},
                         {0x11, 0x12},
                         {0x14, 0x23},
                         {0x72},
                         {0x7E, 0x7F},
                         {0xD0},
                         {0x100},
                         {0x106},
                         {0x109, 0x10A},
                         {0x10C, 0x10D},
                         {0x11C}});
  // Stores to variables and static fields, pop, branches on one value, throw, initobj.
  set_ranges({1, false}, {{0x0A, 0x0D},
                          {0x10},
                          {0x13},
                          {0x26},
                          {0x2C, 0x2D},
                          {0x39, 0x3A},
                          {0x45},
                          {0x7A},
                          {0x80},
                          {0x10B},
                          {0x10E},
                          {0x111},
                          {0x115}});
  // Indirect loads, unary operators, conversions, casts, field loads, boxing.
  set_ranges({1, true}, {{0x46, 0x50},
                         {0x65, 0x6E},
                         {0x71},
                         {0x74, 0x76},
                         {0x79},
                         {0x7B, 0x7C},
                         {0x82, 0x8E},
                         {0xA5},
                         {0xB3, 0xBA},
                         {0xC2, 0xC3},
                         {0xC6},
                         {0xD1, 0xD5},
                         {0xE0},
                         {0x107},
                         {0x10F},
                         {0x11D}});
  // Branches on two values, indirect stores, stfld.
  set_ranges({2, false}, {{0x2E, 0x37}, {0x3B, 0x44}, {0x51, 0x57}, {0x70}, {0x7D}, {0x81}, {0xDF}});
  // Binary operators, element loads, comparisons.
  set_ranges({2, true}, {{0x58, 0x64}, {0x8F, 0x9A}, {0xA3}, {0xD6, 0xDB}, {0x101, 0x105}});
  // Element stores and block operations.
  set_ranges({3, false}, {{0x9B, 0xA2}, {0xA4}, {0x117, 0x118}});
  return effects;
}();

struct VariableAccess {
  enum class Action : std::uint8_t { load, load_address, store } action;
  bool is_argument;
  std::uint32_t index;
};

std::optional<VariableAccess> get_variable_access(const Instruction& instruction) {
  using Action = VariableAccess::Action;
  const std::uint32_t code = instruction.opcode;
  if (code >= 0x02 && code <= 0x0D) {
    return VariableAccess{code >= 0x0A ? Action::store : Action::load, code < 0x06, (code - 0x02) % 4};
  }
  if (code >= 0x0E && code <= 0x13) {
    return VariableAccess{static_cast<Action>((code - 0x0E) % 3), code < 0x11,
                          Cursor(instruction.bytes, 1).read_u8()};
  }
  if (code >= 0xFE09 && code <= 0xFE0E) {
    return VariableAccess{static_cast<Action>((code - 0xFE09) % 3), code < 0xFE0C,
                          Cursor(instruction.bytes, 2).read_u16()};
  }
  return std::nullopt;
}

class FlowBuilder {
public:
  explicit FlowBuilder(const Metadata& metadata) : m_metadata(metadata) {}

  std::vector<FlowNode> build_graph(const MethodBody& body) {
    for (Cursor code(body.code); !code.is_at_end();) {
      const auto offset = static_cast<std::int64_t>(body.code.size() - code.get_remaining().size());
      if (const auto entry = m_target_stacks.extract(offset)) {
        merge_stack(m_stack, entry.mapped());
      }
      const Instruction instruction = read_instruction(code);
      add_instruction(instruction);
      for (const std::int32_t distance :
           m_stack.empty() ? std::vector<std::int32_t>() : instruction.get_jump_offsets()) {
        merge_stack(m_target_stacks[offset + static_cast<std::int64_t>(instruction.bytes.size()) + distance],
                    m_stack);
      }
      if (!instruction.can_fall_through()) {
        m_stack.clear();
      }
    }
    return std::move(m_nodes);
  }

private:
  static void merge_stack(std::vector<Producers>& target, const std::vector<Producers>& source) {
    target.resize(std::max(target.size(), source.size()));
    for (std::size_t slot = 0; slot < source.size(); ++slot) {
      Producers merged;
      std::ranges::set_union(target[slot], source[slot], std::back_inserter(merged));
      target[slot] = std::move(merged);
    }
  }

  std::uint32_t get_variable_node(const VariableAccess& access) {
    const auto [entry, is_new] = m_variables.try_emplace({access.is_argument, access.index}, m_nodes.size());
    if (is_new) {
      m_nodes.push_back({.operands = {{}},
                         .argument_index = access.is_argument ? std::optional(access.index) : std::nullopt});
    }
    return entry->second;
  }

  StackEffect get_stack_effect(const Instruction& instruction) const {
    if (instruction.opcode == opcode::ret) {
      return {m_stack.empty() ? 0U : 1U, false};
    }
    if (!is_call(instruction) && instruction.opcode != opcode::calli) {
      return k_stack_effects[(instruction.opcode & 0xFF) + (instruction.opcode > 0xFF ? 256 : 0)];
    }
    const CallSignature signature = read_call_signature(m_metadata, instruction.token);
    if (instruction.opcode == opcode::newobj) {
      return {signature.parameter_count, true};
    }
    return {signature.parameter_count + (signature.has_this ? 1 : 0) +
                (instruction.opcode == opcode::calli ? 1 : 0),
            signature.returns_value};
  }

  void add_instruction(const Instruction& instruction) {
    if (instruction.opcode == opcode::dup) {
      return m_stack.push_back(m_stack.empty() ? Producers() : m_stack.back());
    }
    const std::optional<VariableAccess> access = get_variable_access(instruction);
    const std::uint32_t variable = access ? get_variable_node(*access) : 0;
    const auto index = static_cast<std::uint32_t>(m_nodes.size());
    const StackEffect effect = get_stack_effect(instruction);
    // The stack is one short at the start of an exception handler.
    FlowNode node{instruction,
                  std::vector<Producers>(std::min<std::size_t>(effect.pop_count, m_stack.size() + 1))};
    for (auto operand = node.operands.rbegin(); operand != node.operands.rend() && !m_stack.empty();
         ++operand) {
      *operand = std::move(m_stack.back());
      m_stack.pop_back();
    }
    if (access && access->action == VariableAccess::Action::store) {
      m_nodes[variable].operands[0].push_back(index);
    } else if (access) {
      node.operands = {{variable}};
    } else if (is_call(instruction)) {
      add_stores_through_addresses(node, index);
    }
    m_nodes.push_back(std::move(node));
    if (effect.pushes) {
      m_stack.push_back({index});
    }
  }

  // A call that receives a variable's address may store to it.
  void add_stores_through_addresses(const FlowNode& call, std::uint32_t call_index) {
    for (const Producers& operand : call.operands) {
      for (const std::uint32_t producer : operand) {
        const std::optional<VariableAccess> access = get_variable_access(m_nodes[producer].instruction);
        if (access && access->action == VariableAccess::Action::load_address) {
          m_nodes[get_variable_node(*access)].operands[0].push_back(call_index);
        }
      }
    }
  }

  const Metadata& m_metadata;
  std::vector<FlowNode> m_nodes;
  std::vector<Producers> m_stack;
  std::map<std::int64_t, std::vector<Producers>> m_target_stacks; // By the offset of a branch target.
  std::map<std::pair<bool, std::uint32_t>, std::uint32_t> m_variables;
};

} // namespace

CallSignature read_call_signature(const Metadata& metadata, Token method) {
  constexpr std::uint8_t k_generic = 0x10;
  constexpr std::uint8_t k_has_this = 0x20;
  constexpr std::uint8_t k_generic_instance = 0x15;
  constexpr std::array<std::uint8_t, 5> k_reference_types{element::string, 0x12, 0x14, element::object, 0x1D};
  method = get_method_definition(metadata, method);
  Cursor cursor(
      metadata.get_blob(method, method.get_table() == Table::member_ref        ? column::member_ref_signature
                                : method.get_table() == Table::stand_alone_sig ? column::stand_alone_signature
                                                                               : column::method_signature));
  const std::uint8_t convention = cursor.read_u8();
  if ((convention & k_generic) != 0) {
    cursor.read_compressed();
  }
  const std::uint32_t parameter_count = cursor.read_compressed();
  std::uint8_t result = cursor.read_u8();
  for (; result == 0x1F || result == 0x20; result = cursor.read_u8()) { // Custom modifiers.
    cursor.read_compressed();
  }
  result = result == k_generic_instance ? cursor.read_u8() : result;
  return {(convention & k_has_this) != 0, parameter_count, result != element::void_type,
          std::ranges::count(k_reference_types, result) > 0};
}

bool is_call(const Instruction& instruction) {
  return instruction.opcode == opcode::call || instruction.opcode == opcode::callvirt ||
         instruction.opcode == opcode::newobj;
}

std::vector<FlowNode> build_data_flow(const Metadata& metadata, const MethodBody& body) {
  return FlowBuilder(metadata).build_graph(body);
}

} // namespace td::assembly
