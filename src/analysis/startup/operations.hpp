#pragma once

#include "imports.hpp"

namespace td::analysis {

// An instruction, a label, or the idiom with which the C# compiler caches a delegate.
struct Operation {
  enum class Kind : std::uint8_t { instruction, label, cached_delegate } kind{};
  assembly::Instruction instruction; // For a cached delegate, its ldftn.
  // Does not depend on offsets, on the form of a branch, or on row numbers.
  Hash hash = 0;
};

// Returns the operations of `body`, without nops. Each branch target and each boundary of an exception region
// has a label, and the last operations are labels that represent the exception clauses.
std::vector<Operation> decode_operations(TokenHasher& tokens, const Metadata& metadata,
                                         const assembly::MethodBody& body);

} // namespace td::analysis
