#pragma once

#include "td/assembly/probe_layout.hpp"

#include <functional>

namespace td::assembly {

// Maps the IL offset of an original instruction to its offset in the rewritten code.
struct OffsetMapping {
  std::uint32_t from;
  std::uint32_t to;
};

struct RewrittenMethod {
  std::string body; // The header, the code and the exception clauses.
  // Has one entry per instruction. The first instruction of a block maps to the code inserted before it.
  std::vector<OffsetMapping> moves;
};

// Inserts `generate_prefix(block_index)` at the start of each of `blocks`, so that branches and handlers
// execute it too. The inserted code must leave the evaluation stack unchanged, and may use four additional
// slots.
RewrittenMethod insert_code(const MethodBody& body, const std::vector<Block>& blocks,
                            const std::function<std::string(std::size_t)>& generate_prefix);

// Inserts `generate_probe(flag_index)` wherever `layout`, which is that of `body`, has a flag with a probe.
// The same restrictions apply to the inserted code.
RewrittenMethod insert_probes(const MethodBody& body, const ProbeLayout& layout,
                              const std::function<std::string(std::size_t)>& generate_probe);

} // namespace td::assembly
