#include "td/assembly/probe_layout.hpp"

#include <algorithm>

namespace td::assembly {

namespace {

constexpr std::uint16_t k_throw = 0x7A;
constexpr std::uint16_t k_rethrow = 0xFE1A;
constexpr std::uint16_t k_tail_prefix = 0xFE14;

bool is_in_range(std::uint16_t code, std::uint16_t first, std::uint16_t last) {
  return code >= first && code <= last;
}

// Returns true only for instructions that always continue or transfer control normally.
bool is_non_throwing(std::uint16_t code) {
  return code <= opcode::pop ||                                // Arguments, locals and constants.
         is_in_range(code, opcode::ret, opcode::jump_table) || // Branches.
         is_in_range(code, 0x58, 0x5A) ||                      // add, sub and mul.
         is_in_range(code, 0x5F, 0x6E) ||                      // Bit operations and conversions.
         is_in_range(code, opcode::ldtoken, opcode::conv_i) ||
         is_in_range(code, 0xDC, 0xDE) ||            // endfinally and leave.
         is_in_range(code, 0xFE01, opcode::ldftn) || // Comparisons.
         is_in_range(code, 0xFE09, 0xFE0E) ||        // The long forms for arguments and locals.
         is_in_range(code, 0xFE11, 0xFE16) ||        // endfilter, prefixes and initobj.
         code == opcode::ldstr || code == opcode::isinst || code == 0xE0;
}

// Returns true for a call, a store or `pop`.
bool may_end_statement(std::uint16_t code) {
  return is_in_range(code, 0x0A, 0x0D) || code == 0x10 || code == 0x13 || code == 0xFE0B || code == 0xFE0E ||
         code == opcode::pop || code == opcode::call || code == opcode::calli || code == opcode::callvirt ||
         code == opcode::newobj || is_in_range(code, 0x51, 0x57) || code == 0xDF || code == opcode::stfld ||
         is_in_range(code, opcode::stsfld, 0x81) || is_in_range(code, 0x9B, opcode::stelem_ref) ||
         code == 0xA4 || code == 0xFE15 || is_in_range(code, 0xFE17, 0xFE18);
}

} // namespace

ProbeLayout::ProbeLayout(const MethodBody& body)
    : m_blocks(split_into_blocks(body)), m_clauses(body.clauses), m_predecessor_counts(m_blocks.size()) {
  if (m_blocks.empty()) {
    throw_malformed("a method body has no instructions");
  }
  m_predecessor_counts[0] = 1;
  m_first_checkpoints.reserve(m_blocks.size() + 1);
  for (const Block& block : m_blocks) {
    m_first_checkpoints.push_back(static_cast<std::uint32_t>(m_checkpoints.size()));
    add_checkpoints(block);
    for (const std::uint32_t successor : block.successors) {
      ++m_predecessor_counts[successor];
    }
  }
  m_first_checkpoints.push_back(static_cast<std::uint32_t>(m_checkpoints.size()));
  m_first_outcome_flags.reserve(m_blocks.size() + 1);
  std::size_t flag = m_blocks.size() + m_checkpoints.size();
  for (std::size_t block = 0; block < m_blocks.size(); ++block) {
    m_first_outcome_flags.push_back(static_cast<std::uint32_t>(flag));
    flag += is_conditional(block) ? m_blocks[block].successors.size() : 0;
  }
  m_first_outcome_flags.push_back(static_cast<std::uint32_t>(flag));
}

void ProbeLayout::add_checkpoints(const Block& block) {
  bool may_have_thrown = false;
  std::uint32_t end_offset = block.offset; // Of the last instruction other than `nop` and a terminator.
  for (Cursor code(block.code); !code.is_at_end();) {
    const Instruction instruction = read_instruction(code);
    // Nothing may come between a tail call and `ret`.
    if (instruction.opcode == k_tail_prefix || instruction.opcode == k_throw ||
        instruction.opcode == k_rethrow) {
      return;
    }
    if (instruction.opcode == opcode::nop || instruction.is_branch() ||
        instruction.opcode == opcode::jump_table || !instruction.can_fall_through()) {
      continue;
    }
    end_offset = block.offset + static_cast<std::uint32_t>(block.code.size() - code.get_remaining().size());
    may_have_thrown = may_have_thrown || !is_non_throwing(instruction.opcode);
    if (may_have_thrown && may_end_statement(instruction.opcode)) {
      m_checkpoints.push_back(end_offset);
      may_have_thrown = false;
    }
  }
  // The outcomes of a conditional branch show that its block ran to the end.
  if (may_have_thrown && block.successors.size() < 2) {
    m_checkpoints.push_back(end_offset);
  }
}

void ProbeLayout::set_implied_flags(std::string& flags) const {
  for (std::size_t block = 0; block < m_blocks.size(); ++block) {
    const std::vector<std::uint32_t>& successors = m_blocks[block].successors;
    for (std::size_t outcome = 0; is_conditional(block) && outcome < successors.size(); ++outcome) {
      if (!needs_outcome_probe(block, outcome)) {
        flags[get_outcome_flag(block, outcome)] = flags[successors[outcome]];
      }
    }
  }
}

bool ProbeLayout::is_reached(Bytes flags, std::uint32_t offset) const {
  const auto index = static_cast<std::size_t>(
      std::ranges::upper_bound(m_blocks, offset, std::less(), &Block::offset) - m_blocks.begin() - 1);
  const Block& block = m_blocks[index];
  if (flags[index] == 0 || offset - block.offset >= block.code.size()) {
    return false;
  }
  std::uint32_t proven_offset = block.offset;
  for (std::uint32_t next = m_first_checkpoints[index];
       next < m_first_checkpoints[index + 1] && flags[get_checkpoint_flag(next)] != 0; ++next) {
    proven_offset = m_checkpoints[next];
  }
  const Bytes outcomes = flags.substr(m_first_outcome_flags[index],
                                      m_first_outcome_flags[index + 1] - m_first_outcome_flags[index]);
  if (proven_offset >= offset || outcomes.find_first_not_of('\0') != Bytes::npos) {
    return true;
  }
  for (Cursor code(block.code, proven_offset - block.offset);
       block.code.size() - code.get_remaining().size() < offset - block.offset;) {
    if (!is_non_throwing(read_instruction(code).opcode)) {
      return false;
    }
  }
  return true;
}

template <typename IsSet>
void ProbeLayout::traverse_flags(IsSet is_set) const {
  std::vector<std::uint32_t> order{0};
  std::vector<bool> is_queued(m_blocks.size());
  is_queued[0] = true;
  const auto follow_edge = [&](std::uint32_t target) {
    if (is_set(target) && !is_queued[target]) {
      is_queued[target] = true;
      order.push_back(target);
    }
  };
  // NOLINTNEXTLINE(modernize-loop-convert): `order` grows in the loop.
  for (std::size_t next = 0; next < order.size(); ++next) {
    const std::uint32_t index = order[next];
    const Block& block = m_blocks[index];
    for (std::uint32_t checkpoint = m_first_checkpoints[index]; checkpoint < m_first_checkpoints[index + 1];
         ++checkpoint) {
      is_set(get_checkpoint_flag(checkpoint));
    }
    for (std::size_t outcome = 0; outcome < block.successors.size(); ++outcome) {
      if (!is_conditional(index) || is_set(get_outcome_flag(index, outcome))) {
        follow_edge(block.successors[outcome]);
      }
    }
    for (const ExceptionClause& clause : m_clauses) {
      if (block.offset - clause.try_offset < clause.try_length) {
        if (clause.is_filter()) {
          follow_edge(find_block_index(m_blocks, clause.class_or_filter));
        }
        follow_edge(find_block_index(m_blocks, clause.handler_offset));
      }
    }
  }
}

std::string ProbeLayout::encode_flags(Bytes flags) const {
  std::string encoded;
  std::size_t bit_count = 0;
  bool are_all_set = true;
  traverse_flags([&](std::size_t flag) {
    const bool is_set = flags[flag] != 0;
    encoded.resize(bit_count / 8 + 1);
    encoded.back() = static_cast<char>(encoded.back() | (is_set ? 1 : 0) << bit_count++ % 8);
    are_all_set = are_all_set && is_set;
    return is_set;
  });
  return are_all_set ? std::string() : encoded;
}

std::string ProbeLayout::decode_flags(Bytes encoded) const {
  std::string flags(get_flag_count(), '\0');
  flags[0] = 1;
  std::size_t bit_count = 0;
  traverse_flags([&](std::size_t flag) {
    const std::size_t bit = bit_count++;
    const bool is_set =
        encoded.empty() || (bit / 8 < encoded.size() && (encoded[bit / 8] >> bit % 8 & 1) != 0);
    flags[flag] = is_set ? '\1' : flags[flag];
    return is_set;
  });
  return flags;
}

} // namespace td::assembly
