#pragma once

#include "td/assembly/il.hpp"
#include "td/assembly/metadata.hpp"

#include <optional>

// The use-definition graph of a method body. Local variables and arguments are flow-insensitive: a load may
// see any store.
namespace td::assembly {

// The indexes of the nodes that may have produced one value.
using Producers = std::vector<std::uint32_t>;

struct FlowNode {
  // A nop for the node of a local variable or an argument, whose only operand is all that is stored in it.
  Instruction instruction;
  // The values that the instruction pops, in the order in which they were pushed. A load of a variable has
  // the variable's node.
  std::vector<Producers> operands;
  // Set for the node of an argument. `this` has index 0.
  std::optional<std::uint32_t> argument_index;
};

// The stack behavior of a method signature (ECMA-335 II.23.2.1).
struct CallSignature {
  bool has_this = false;
  std::uint32_t parameter_count = 0;
  bool returns_value = false;
  bool returns_reference = false; // True for a string, an array or another object.
};

CallSignature read_call_signature(const Metadata& metadata, Token method);

bool is_call(const Instruction& instruction);

// Returns the nodes of the use-definition graph of `body`. Throws Error if `body` is malformed.
std::vector<FlowNode> build_data_flow(const Metadata& metadata, const MethodBody& body);

} // namespace td::assembly
