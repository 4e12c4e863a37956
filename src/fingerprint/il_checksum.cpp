#include "il_checksum.hpp"

#include <map>

namespace td::fingerprint {

using assembly::Block;
using assembly::Cursor;
using assembly::ExceptionClause;
using assembly::Instruction;
using assembly::LocalAccess;
using assembly::MethodBody;

namespace {

Hash hash_caught_type(TokenHasher& tokens, const ExceptionClause& clause) {
  return clause.is_catch() ? tokens.hash_token(Token(clause.class_or_filter)) : 0;
}

class BlockTraverser {
public:
  // `is_edge_taken` is called once for each edge in traversal order, with the index of its target block.
  BlockTraverser(TokenHasher& tokens, const Metadata& metadata, const MethodBody& body,
                 std::function<bool(std::uint32_t)> is_edge_taken)
      : m_tokens(tokens), m_body(body), m_blocks(assembly::split_into_blocks(body)),
        m_is_edge_taken(std::move(is_edge_taken)), m_block_numbers(m_blocks.size()) {
    if (body.locals) {
      m_local_types =
          assembly::read_local_types(metadata.get_blob(body.locals, column::stand_alone_signature));
    }
  }

  Hash traverse_blocks() {
    m_hasher.add(m_body.zeroes_locals ? 1 : 0);
    if (!m_blocks.empty()) {
      visit_block(0);
    }
    // NOLINTNEXTLINE(modernize-loop-convert): the order grows on the way.
    for (std::size_t next = 0; next < m_order.size(); ++next) {
      const Block& block = m_blocks[m_order[next]];
      add_instructions(block);
      m_hasher.add(block.successors.size());
      for (const std::uint32_t successor : block.successors) {
        add_edge(successor);
      }
      add_handlers(block);
    }
    return m_hasher.finish();
  }

private:
  std::size_t visit_block(std::uint32_t block) {
    if (m_block_numbers[block] == 0) {
      m_order.push_back(block);
      m_block_numbers[block] = m_order.size();
    }
    return m_block_numbers[block];
  }

  void add_edge(std::uint32_t target) { m_hasher.add(m_is_edge_taken(target) ? visit_block(target) : 0); }

  void add_instructions(const Block& block) {
    Hasher hasher;
    for (Cursor code(block.code); !code.is_at_end();) {
      const Instruction instruction = assembly::read_instruction(code);
      if (const std::optional<LocalAccess> access = decode_local_access(instruction)) {
        if (access->index >= m_local_types.size()) {
          assembly::throw_malformed("an instruction names no local");
        }
        const auto [local, is_new] = m_locals.emplace(access->index, m_locals.size());
        hasher.add("local").add(static_cast<Hash>(access->action)).add(local->second);
        hasher.add(is_new ? m_tokens.hash_token(m_local_types[access->index]) : 0);
      } else if (instruction.token || instruction.is_branch() ||
                 instruction.opcode == assembly::opcode::jump_table) {
        hasher.add("op").add(instruction.get_long_opcode()).add(m_tokens.hash_token(instruction.token));
      } else if (instruction.opcode != 0) { // Opcode 0 is nop.
        hasher.add("plain").add(instruction.bytes);
      }
    }
    m_hasher.add(hasher.finish());
  }

  // Adds the exception handlers of `block`, innermost first. A handler that never ran still counts by the
  // type that it catches.
  void add_handlers(const Block& block) {
    for (const ExceptionClause& clause : m_body.clauses) {
      if (block.offset - clause.try_offset < clause.try_length) {
        m_hasher.add("handler").add(clause.flags).add(hash_caught_type(m_tokens, clause));
        if (clause.is_filter()) {
          add_edge(assembly::find_block_index(m_blocks, clause.class_or_filter));
        }
        add_edge(assembly::find_block_index(m_blocks, clause.handler_offset));
      }
    }
  }

  TokenHasher& m_tokens;
  const MethodBody& m_body;
  std::vector<Block> m_blocks;
  std::function<bool(std::uint32_t)> m_is_edge_taken;
  std::vector<assembly::Signature> m_local_types;
  std::vector<std::size_t> m_block_numbers; // Indexed by block; 0 until it is visited.
  std::vector<std::uint32_t> m_order;
  std::map<std::uint32_t, std::size_t> m_locals;
  Hasher m_hasher;
};

} // namespace

Hash hash_method_body(TokenHasher& tokens, const MethodBody& body) {
  Hasher hasher;
  std::string code(body.code);
  for (Cursor cursor(body.code); !cursor.is_at_end();) {
    if (const Token token = assembly::read_instruction(cursor).token) {
      code.replace(code.size() - cursor.get_remaining().size() - 4, 4, 4, '\0');
      hasher.add(tokens.hash_token(token));
    }
  }
  hasher.add(code).add(tokens.hash_token(body.locals)).add(body.zeroes_locals ? 1 : 0);
  for (const ExceptionClause& clause : body.clauses) {
    hasher.add(clause.flags).add(clause.try_offset).add(clause.try_length);
    hasher.add(clause.handler_offset).add(clause.handler_length);
    hasher.add(clause.is_filter() ? clause.class_or_filter : hash_caught_type(tokens, clause));
  }
  return hasher.finish();
}

BlockTraversal traverse_hit_blocks(TokenHasher& tokens, const Metadata& metadata, const MethodBody& body,
                                   Bytes hit_flags) {
  BlockTraversal traversal;
  std::size_t edge_count = 0;
  traversal.hash = BlockTraverser(tokens, metadata, body, [&](std::uint32_t target) {
                     const bool has_run = assembly::Cursor(hit_flags, target).read_u8() != 0;
                     traversal.edge_bits.resize(edge_count / 8 + 1);
                     traversal.edge_bits.back() = static_cast<char>(traversal.edge_bits.back() |
                                                                    (has_run ? 1 : 0) << edge_count++ % 8);
                     return has_run;
                   }).traverse_blocks();
  return traversal;
}

Hash traverse_recorded_edges(TokenHasher& tokens, const Metadata& metadata, const MethodBody& body,
                             Bytes edge_bits) {
  std::size_t edge_count = 0;
  return BlockTraverser(tokens, metadata, body,
                        [&](std::uint32_t /*target*/) {
                          const std::size_t edge = edge_count++;
                          return edge / 8 < edge_bits.size() && (edge_bits[edge / 8] >> edge % 8 & 1) != 0;
                        })
      .traverse_blocks();
}

} // namespace td::fingerprint
