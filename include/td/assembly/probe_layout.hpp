#pragma once

#include "td/assembly/blocks.hpp"

namespace td::assembly {

// Assigns the hit flags of one method, which show exactly how far each block ran and which branches were
// taken. The tracer and td compute the same layout from the IL.
//
// The flags are one byte each: first one per block, then one per checkpoint, then one per outcome of each
// conditional branch. A checkpoint is an offset within a block at which a statement may start after an
// instruction that may throw. `nop` instructions do not affect the number of flags.
class ProbeLayout {
public:
  // Keeps views into `body.code`.
  explicit ProbeLayout(const MethodBody& body);

  const std::vector<Block>& get_blocks() const { return m_blocks; }
  // Returns the ascending IL offsets of the checkpoints. One may equal the end of its block.
  const std::vector<std::uint32_t>& get_checkpoints() const { return m_checkpoints; }
  std::size_t get_flag_count() const { return m_first_outcome_flags.back(); }
  std::size_t get_checkpoint_flag(std::size_t checkpoint) const { return m_blocks.size() + checkpoint; }

  bool is_conditional(std::size_t block) const { return m_blocks[block].successors.size() > 1; }
  // Returns the index of the flag for the edge to `successors[outcome]` of the conditional `block`.
  std::size_t get_outcome_flag(std::size_t block, std::size_t outcome) const {
    return m_first_outcome_flags[block] + outcome;
  }
  // Returns false if that edge is the only way into its target, whose flag then implies it.
  bool needs_outcome_probe(std::size_t block, std::size_t outcome) const {
    return m_predecessor_counts[m_blocks[block].successors[outcome]] > 1;
  }

  // In the following functions, `flags` must have get_flag_count() bytes.

  // Sets the flags of the outcomes that have no probe.
  void set_implied_flags(std::string& flags) const;
  // Returns true if `flags` prove that control reached the instruction at `offset`.
  bool is_reached(Bytes flags, std::uint32_t offset) const;

  // Returns `flags` as bits in the order of a breadth-first traversal of the blocks that ran, or an empty
  // string if all those bits are set. The result also applies to a version of the method that differs only in
  // blocks that did not run.
  std::string encode_flags(Bytes flags) const;
  std::string decode_flags(Bytes encoded) const;

private:
  void add_checkpoints(const Block& block);
  // Calls `is_set` with the index of each flag that the traversal encounters.
  template <typename IsSet>
  void traverse_flags(IsSet is_set) const;

  std::vector<Block> m_blocks;
  std::vector<ExceptionClause> m_clauses;
  std::vector<std::uint32_t> m_checkpoints;
  // These are indexed by block. The first two have an additional element for the end.
  std::vector<std::uint32_t> m_first_checkpoints;
  std::vector<std::uint32_t> m_first_outcome_flags;
  std::vector<std::uint32_t> m_predecessor_counts;
};

} // namespace td::assembly
