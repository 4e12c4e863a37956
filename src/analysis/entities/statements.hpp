#pragma once

#include "startup/operations.hpp"

namespace td::analysis {

// A part of a method that control enters only at its start and leaves only at its end, both with an empty
// stack. An entire `if`, loop or `try` is one statement, and so is all that follows an early return.
struct Statement {
  std::vector<Operation> operations;
  // Statements that share the value of a local variable have the same group: the index of one of them.
  std::size_t group = 0;
  // Covers the operations and the earlier statements of the group, but not the indexes of local variables.
  Hash checksum = 0;
};

// Returns the statements of `body` in code order, without a final `ret` that returns no value.
std::vector<Statement> split_statements(AssemblyFingerprint& owner, const assembly::MethodBody& body);

} // namespace td::analysis
