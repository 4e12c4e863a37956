#include "td/assembly/rewriter.hpp"

#include <utility>

namespace td::assembly {

namespace {

// A four-byte branch operand, which is patched once the offsets of all blocks are known.
struct BranchFixup {
  std::size_t operand_offset;
  std::size_t next_instruction_offset;
  std::uint32_t target_block_index;
};

using GenerateCode = std::function<std::string(std::size_t)>;

void write_distance(std::string& code, std::size_t operand_offset, std::size_t from, std::size_t to) {
  const auto distance = static_cast<std::uint32_t>(to - from);
  std::memcpy(&code[operand_offset], &distance, sizeof distance);
}

void emit_jump(std::string& code, std::uint32_t target_block_index, std::vector<BranchFixup>& fixups) {
  code += static_cast<char>(opcode::br);
  append_bytes(code, std::uint32_t{0});
  fixups.push_back({code.size() - 4, code.size(), target_block_index});
}

// Emits `instruction` in its long form, because its target may now be out of range for the short form.
// `generate_edge_code` returns the code for an index into `block.successors`. If there is any for a jump, the
// jump leads to it, and it continues at the original target.
void emit_branch(std::string& code, const Instruction& instruction, const Block& block,
                 const GenerateCode& generate_edge_code, std::vector<BranchFixup>& fixups) {
  const std::size_t target_count = instruction.get_jump_offsets().size();
  if (target_count > block.successors.size()) {
    throw_malformed("a branch target is inside an instruction");
  }
  code += static_cast<char>(instruction.get_long_opcode());
  if (instruction.opcode == opcode::jump_table) {
    append_bytes(code, static_cast<std::uint32_t>(target_count));
  }
  const std::size_t first_operand = code.size();
  const std::size_t end = first_operand + target_count * 4;
  code.resize(end);
  bool falls_through = target_count < block.successors.size();
  code += falls_through ? generate_edge_code(target_count) : "";
  for (std::size_t index = 0; index < target_count; ++index) {
    const std::string edge_code = generate_edge_code(index);
    if (edge_code.empty()) {
      fixups.push_back({first_operand + index * 4, end, block.successors[index]});
      continue;
    }
    if (std::exchange(falls_through, false)) {
      emit_jump(code, block.successors.back(), fixups);
    }
    write_distance(code, first_operand + index * 4, end, code.size());
    code += edge_code;
    emit_jump(code, block.successors[index], fixups);
  }
}

// Calls `generate_code` with the index of each block and, unless `layout` is null, of each other flag that
// has a probe.
RewrittenMethod rewrite_method(const MethodBody& body, const std::vector<Block>& blocks,
                               const ProbeLayout* layout, const GenerateCode& generate_code) {
  RewrittenMethod result;
  std::string code;
  std::vector<std::uint32_t> block_offsets;
  std::vector<BranchFixup> fixups;
  std::size_t checkpoint = 0;
  const GenerateCode generate_edge_code = [&](std::size_t outcome) {
    const std::size_t block = block_offsets.size() - 1;
    return layout != nullptr && layout->is_conditional(block) && layout->needs_outcome_probe(block, outcome)
               ? generate_code(layout->get_outcome_flag(block, outcome))
               : std::string();
  };
  for (const Block& block : blocks) {
    auto new_offset = static_cast<std::uint32_t>(code.size());
    code += generate_code(block_offsets.size());
    block_offsets.push_back(new_offset);
    for (Cursor cursor(block.code); !cursor.is_at_end();
         new_offset = static_cast<std::uint32_t>(code.size())) {
      const Instruction instruction = read_instruction(cursor);
      const auto offset = static_cast<std::uint32_t>(instruction.bytes.data() - body.code.data());
      result.moves.push_back({offset, new_offset});
      if (instruction.is_branch() || instruction.opcode == opcode::jump_table) {
        emit_branch(code, instruction, block, generate_edge_code, fixups);
      } else {
        code += instruction.bytes;
      }
      if (layout != nullptr && checkpoint < layout->get_checkpoints().size() &&
          layout->get_checkpoints()[checkpoint] == offset + instruction.bytes.size()) {
        code += generate_code(layout->get_checkpoint_flag(checkpoint++));
      }
    }
  }
  for (const BranchFixup& fixup : fixups) {
    write_distance(code, fixup.operand_offset, fixup.next_instruction_offset,
                   block_offsets[fixup.target_block_index]);
  }

  const auto map_offset = [&](std::uint32_t offset) {
    return offset == body.code.size() ? static_cast<std::uint32_t>(code.size())
                                      : block_offsets[find_block_index(blocks, offset)];
  };
  MethodBody new_body = body;
  new_body.code = code;
  new_body.max_stack += 4;
  for (ExceptionClause& clause : new_body.clauses) {
    clause = {clause.flags,
              map_offset(clause.try_offset),
              map_offset(clause.try_offset + clause.try_length) - map_offset(clause.try_offset),
              map_offset(clause.handler_offset),
              map_offset(clause.handler_offset + clause.handler_length) - map_offset(clause.handler_offset),
              clause.is_filter() ? map_offset(clause.class_or_filter) : clause.class_or_filter};
  }
  result.body = write_method_body(new_body);
  return result;
}

} // namespace

RewrittenMethod insert_code(const MethodBody& body, const std::vector<Block>& blocks,
                            const std::function<std::string(std::size_t)>& generate_prefix) {
  return rewrite_method(body, blocks, nullptr, generate_prefix);
}

RewrittenMethod insert_probes(const MethodBody& body, const ProbeLayout& layout,
                              const std::function<std::string(std::size_t)>& generate_probe) {
  return rewrite_method(body, layout.get_blocks(), &layout, generate_probe);
}

} // namespace td::assembly
