#include "td/assembly/blocks.hpp"

#include <algorithm>

namespace td::assembly {

namespace {

// An instruction that ends a basic block, because it may transfer control.
struct Terminator {
  std::int64_t end_offset;
  std::vector<std::int32_t> jump_offsets;
  bool falls_through;
};

std::vector<Terminator> find_terminators(Bytes code) {
  std::vector<Terminator> terminators;
  for (Cursor cursor(code); !cursor.is_at_end();) {
    const Instruction instruction = read_instruction(cursor);
    if (instruction.is_branch() || instruction.opcode == opcode::jump_table ||
        !instruction.can_fall_through()) {
      terminators.push_back({static_cast<std::int64_t>(code.size() - cursor.get_remaining().size()),
                             instruction.get_jump_offsets(), instruction.can_fall_through()});
    }
  }
  return terminators;
}

std::vector<std::int64_t> find_boundaries(const MethodBody& body,
                                          const std::vector<Terminator>& terminators) {
  std::vector<std::int64_t> boundaries{0, static_cast<std::int64_t>(body.code.size())};
  for (const Terminator& terminator : terminators) {
    boundaries.push_back(terminator.end_offset);
    for (const std::int32_t jump_offset : terminator.jump_offsets) {
      boundaries.push_back(terminator.end_offset + jump_offset);
    }
  }
  for (const ExceptionClause& clause : body.clauses) {
    boundaries.insert(boundaries.end(),
                      {clause.try_offset, std::int64_t{clause.try_offset} + clause.try_length,
                       clause.handler_offset, std::int64_t{clause.handler_offset} + clause.handler_length,
                       clause.is_filter() ? clause.class_or_filter : 0});
  }
  std::ranges::sort(boundaries);
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
  if (boundaries.front() < 0 || boundaries.back() > static_cast<std::int64_t>(body.code.size())) {
    throw_malformed("a branch target or exception region is outside its method");
  }
  return boundaries;
}

} // namespace

std::vector<Block> split_into_blocks(const MethodBody& body) {
  const std::vector<Terminator> terminators = find_terminators(body.code);
  const std::vector<std::int64_t> boundaries = find_boundaries(body, terminators);
  std::vector<Block> blocks(boundaries.size() - 1);
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    blocks[index].offset = static_cast<std::uint32_t>(boundaries[index]);
    blocks[index].code = slice_bytes(body.code, boundaries[index], boundaries[index + 1] - boundaries[index]);
  }
  auto terminator = terminators.begin();
  for (std::uint32_t index = 0; index < blocks.size(); ++index) {
    bool falls_through = true;
    if (terminator != terminators.end() && terminator->end_offset == boundaries[index + 1]) {
      for (const std::int32_t jump_offset : terminator->jump_offsets) {
        blocks[index].successors.push_back(find_block_index(blocks, terminator->end_offset + jump_offset));
      }
      falls_through = terminator->falls_through;
      ++terminator;
    }
    if (falls_through && index + 1 < blocks.size()) {
      blocks[index].successors.push_back(index + 1);
    }
  }
  return blocks;
}

std::uint32_t find_block_index(const std::vector<Block>& blocks, std::int64_t offset) {
  const auto found = std::ranges::lower_bound(blocks, offset, std::less(), &Block::offset);
  if (found == blocks.end() || found->offset != offset) {
    throw_malformed("a branch target is not the start of a basic block");
  }
  return static_cast<std::uint32_t>(found - blocks.begin());
}

} // namespace td::assembly
