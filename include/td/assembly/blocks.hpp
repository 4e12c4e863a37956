#pragma once

#include "td/assembly/il.hpp"

namespace td::assembly {

// A basic block: control enters only at its first instruction and, except for exceptions, leaves only after
// its last.
struct Block {
  std::uint32_t offset = 0;
  Bytes code;
  // The indexes of its branch targets in operand order, followed by that of the fall-through block.
  std::vector<std::uint32_t> successors;
};

// Returns the basic blocks of `body` in code order. Each try, filter and handler region starts and ends at a
// block boundary.
std::vector<Block> split_into_blocks(const MethodBody& body);

// Returns the index of the block in `blocks` that starts at `offset`. Throws Error if there is none.
std::uint32_t find_block_index(const std::vector<Block>& blocks, std::int64_t offset);

} // namespace td::assembly
