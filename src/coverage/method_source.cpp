#include "method_source.hpp"

#include "td/assembly/structure.hpp"

#include <algorithm>
#include <span>

namespace td::coverage {

using namespace assembly;

namespace {

class SourceFinder {
public:
  SourceFinder(const Metadata& metadata, const MethodBody& body, const ProbeLayout& layout,
               const std::vector<SequencePoint>& points)
      : m_metadata(metadata), m_body(body), m_layout(layout), m_points(points) {}

  MethodSource find_source() {
    MethodSource source;
    source.statements.reserve(m_points.size());
    const std::vector<Block>& blocks = m_layout.get_blocks();
    auto point = m_points.begin();
    const SequencePoint* statement = nullptr;
    bool is_unreachable = false;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      const Block& block = blocks[index];
      const std::uint32_t end_offset = read_block(block);
      for (; point != m_points.end() && point->offset < block.offset + block.code.size(); ++point) {
        if (!point->is_hidden() && !is_unreachable && point->offset < end_offset) {
          source.statements.push_back(*(statement = &*point));
        }
      }
      // A debug build puts a `nop` that never runs around a switch expression, to hold a breakpoint.
      is_unreachable =
          has_suffix({opcode::ldc_i4_1, opcode::brtrue}) && block.successors.front() == index + 2;
      if (m_layout.is_conditional(index) && statement != nullptr && !is_unreachable &&
          !is_generated_condition() && !is_in_generated_handler(block)) {
        source.branches.push_back({index, *statement});
      }
    }
    return source;
  }

private:
  // Sets m_instructions. Returns the offset up to which `block` can run.
  std::uint32_t read_block(const Block& block) {
    m_instructions.clear();
    auto end_offset = static_cast<std::uint32_t>(block.offset + block.code.size());
    for (Cursor code(block.code); !code.is_at_end();) {
      const Instruction instruction = read_instruction(code);
      if (instruction.opcode == opcode::nop) {
        continue;
      }
      const std::optional<LocalAccess> access = decode_local_access(instruction);
      if (access && !m_state_local && !m_instructions.empty() &&
          m_instructions.back().opcode == opcode::ldfld &&
          is_state_field(get_operand_name(m_instructions.back()))) {
        m_state_local = access->index;
      }
      // An async method rethrows with this call, which does not return.
      if (m_state_local && instruction.opcode == opcode::callvirt &&
          get_operand_name(instruction) == "Throw" && !m_instructions.empty() &&
          get_operand_name(m_instructions.back()) == "Capture") {
        end_offset = static_cast<std::uint32_t>(instruction.bytes.data() - m_body.code.data()) + 1;
      }
      m_instructions.push_back(instruction);
    }
    return end_offset;
  }

  static bool is_state_field(std::string_view name) { return name == "<>1__state" || name == "$State"; }

  // Returns the name of the field or method that `instruction` uses, or an empty string.
  std::string_view get_operand_name(const Instruction& instruction) const {
    const Table table = instruction.token.get_table();
    return table == Table::field || table == Table::method_def || table == Table::member_ref ||
                   table == Table::method_spec
               ? get_member_name(m_metadata, instruction.token)
               : std::string_view();
  }

  bool has_suffix(std::initializer_list<std::uint16_t> opcodes) const {
    return m_instructions.size() >= opcodes.size() &&
           std::ranges::equal(std::span(m_instructions).last(opcodes.size()), opcodes, {},
                              &Instruction::get_long_opcode);
  }

  // Examines the instructions that compute the operands of the block's branch.
  bool is_generated_condition() const {
    constexpr std::size_t k_max_operand_instruction_count = 4;
    const std::span<const Instruction> operands =
        std::span(m_instructions)
            .first(m_instructions.size() - 1)
            .last(std::min(k_max_operand_instruction_count, m_instructions.size() - 1));
    if (operands.empty()) {
      return false;
    }
    if (has_suffix({opcode::dup, opcode::brtrue}) && operands.size() > 1) {
      const std::string_view field = get_operand_name(operands.end()[-2]);
      return field.starts_with("<>9__") ||
             (field.starts_with('<') && field.find(">__") != std::string_view::npos);
    }
    if (!m_state_local) {
      return false;
    }
    const std::string_view name = get_operand_name(operands.back());
    return name == "get_IsCompleted" || name == "<>w__disposeMode" ||
           std::ranges::any_of(operands, [&](const Instruction& instruction) {
             const std::optional<LocalAccess> access = decode_local_access(instruction);
             return access && access->index == m_state_local;
           });
  }

  bool is_in_generated_handler(const Block& block) const {
    return std::ranges::any_of(m_body.clauses, [&](const ExceptionClause& clause) {
      const auto is_inside = [&](std::uint32_t offset) {
        return offset - clause.handler_offset < clause.handler_length;
      };
      // The first block of a filter tests the type of the exception.
      return (clause.is_filter() && block.offset == clause.class_or_filter) ||
             (is_inside(block.offset) && std::ranges::none_of(m_points, [&](const SequencePoint& point) {
                return !point.is_hidden() && is_inside(point.offset);
              }));
    });
  }

  const Metadata& m_metadata;
  const MethodBody& m_body;
  const ProbeLayout& m_layout;
  const std::vector<SequencePoint>& m_points;
  std::vector<Instruction> m_instructions;    // Those of the current block, except `nop`.
  std::optional<std::uint32_t> m_state_local; // In a state machine, the variable that has its state.
};

} // namespace

MethodSource find_method_source(const Metadata& metadata, const MethodBody& body, const ProbeLayout& layout,
                                const std::vector<SequencePoint>& points) {
  return SourceFinder(metadata, body, layout, points).find_source();
}

} // namespace td::coverage
