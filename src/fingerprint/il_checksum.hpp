#pragma once

#include "td/assembly/blocks.hpp"
#include "td/fingerprint/token_hasher.hpp"

namespace td::fingerprint {

// Returns the hash of all of `body`, with each token replaced by the hash of what it names.
Hash hash_method_body(TokenHasher& tokens, const assembly::MethodBody& body);

// The executed part of a method, in a form that does not depend on the rest of it.
//
// The blocks are traversed breadth-first from the entry, along the edges whose target ran. `edge_bits` has
// one bit for each edge that is encountered, set if it was followed. `hash` covers the instructions of each
// block and the targets of its followed edges, with blocks and locals numbered in traversal order. If the
// same `edge_bits` give the same hash in an edited method, an execution that stayed within the old blocks
// behaves identically in the new ones, and never takes an edge to any other block.
struct BlockTraversal {
  std::string edge_bits;
  Hash hash = 0;
};

// `hit_flags` has one byte per block of `body`, set if the block ran.
BlockTraversal traverse_hit_blocks(TokenHasher& tokens, const Metadata& metadata,
                                   const assembly::MethodBody& body, Bytes hit_flags);
Hash traverse_recorded_edges(TokenHasher& tokens, const Metadata& metadata, const assembly::MethodBody& body,
                             Bytes edge_bits);

} // namespace td::fingerprint
