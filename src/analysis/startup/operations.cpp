#include "operations.hpp"

#include <algorithm>
#include <array>
#include <span>

namespace td::analysis {

namespace opcode = assembly::opcode;

namespace {

struct LocatedOperation {
  Operation operation;
  std::int64_t offset = 0;
  std::vector<std::int64_t> targets;
};

std::vector<LocatedOperation> decode_instructions(const assembly::MethodBody& body) {
  std::vector<LocatedOperation> operations;
  for (assembly::Cursor code(body.code); !code.is_at_end();) {
    LocatedOperation& located = operations.emplace_back();
    located.offset = std::ssize(body.code) - std::ssize(code.get_remaining());
    located.operation.instruction = assembly::read_instruction(code);
    for (const std::int32_t distance : located.operation.instruction.get_jump_offsets()) {
      located.targets.push_back(std::ssize(body.code) - std::ssize(code.get_remaining()) + distance);
    }
  }
  return operations;
}

// The second ldsfld loads the instance of the lambdas' class, and is an ldnull for a static method.
constexpr std::array k_delegate_idiom{opcode::ldsfld, opcode::dup,    opcode::brtrue,
                                      opcode::pop,    opcode::ldsfld, opcode::ldftn,
                                      opcode::newobj, opcode::dup,    opcode::stsfld};

bool starts_with_delegate_idiom(const Metadata& metadata, std::span<const LocatedOperation> code) {
  if (code.size() <= k_delegate_idiom.size()) {
    return false;
  }
  for (std::size_t index = 0; index < k_delegate_idiom.size(); ++index) {
    const std::uint16_t actual = code[index].operation.instruction.get_long_opcode();
    if (actual != k_delegate_idiom[index] && (index != 4 || actual != opcode::ldnull)) {
      return false;
    }
  }
  const Token cache = code[0].operation.instruction.token;
  return cache == code[8].operation.instruction.token && get_member_name(metadata, cache).starts_with('<') &&
         code[2].targets.front() == code[k_delegate_idiom.size()].offset;
}

// Also sets the hashes, which do not yet cover the branch targets.
std::vector<LocatedOperation> merge_idioms(TokenHasher& tokens, const Metadata& metadata,
                                           std::span<const LocatedOperation> code) {
  std::vector<LocatedOperation> merged;
  while (!code.empty()) {
    LocatedOperation& located = merged.emplace_back(code.front());
    const assembly::Instruction& instruction = located.operation.instruction;
    if (starts_with_delegate_idiom(metadata, code)) {
      located.operation = {Operation::Kind::cached_delegate, code[5].operation.instruction,
                           Hasher()
                               .add(tokens.hash_token(code[5].operation.instruction.token))
                               .add(tokens.hash_token(code[6].operation.instruction.token))
                               .finish()};
      code = code.subspan(k_delegate_idiom.size());
      continue;
    }
    located.operation.hash =
        instruction.token || !located.targets.empty()
            ? Hasher().add(instruction.get_long_opcode()).add(tokens.hash_token(instruction.token)).finish()
            : hash_bytes(instruction.bytes);
    code = code.subspan(1);
  }
  return merged;
}

std::vector<std::int64_t> list_boundaries(const assembly::ExceptionClause& clause) {
  return {clause.try_offset, std::int64_t{clause.try_offset} + clause.try_length, clause.handler_offset,
          std::int64_t{clause.handler_offset} + clause.handler_length,
          clause.is_filter() ? clause.class_or_filter : clause.handler_offset};
}

} // namespace

std::vector<Operation> decode_operations(TokenHasher& tokens, const Metadata& metadata,
                                         const assembly::MethodBody& body) {
  const std::vector<LocatedOperation> code = merge_idioms(tokens, metadata, decode_instructions(body));
  std::map<std::int64_t, Hash> labels; // The ordinal of each by its offset.
  const auto add_labels = [&](const std::vector<std::int64_t>& offsets) {
    std::ranges::for_each(offsets, [&](std::int64_t offset) { labels.emplace(offset, 0); });
  };
  std::ranges::for_each(code, add_labels, &LocatedOperation::targets);
  std::ranges::for_each(body.clauses, add_labels, list_boundaries);
  for (Hash ordinal = 0; auto& [offset, label] : labels) {
    label = ++ordinal;
  }
  const auto hash_with_labels = [&](Hash hash, const std::vector<std::int64_t>& offsets) {
    Hasher hasher;
    hasher.add(hash);
    std::ranges::for_each(offsets, [&](std::int64_t offset) { hasher.add(labels.at(offset)); });
    return hasher.finish();
  };
  std::vector<Operation> operations;
  for (const LocatedOperation& located : code) {
    if (labels.contains(located.offset)) {
      operations.push_back({.kind = Operation::Kind::label, .hash = labels.at(located.offset)});
    }
    if (located.operation.instruction.opcode != opcode::nop) {
      operations.push_back(located.operation);
      operations.back().hash = hash_with_labels(located.operation.hash, located.targets);
    }
  }
  for (const assembly::ExceptionClause& clause : body.clauses) {
    const Hash caught_type = clause.is_catch() ? tokens.hash_token(Token(clause.class_or_filter)) : 0;
    operations.push_back({.kind = Operation::Kind::label,
                          .hash = hash_with_labels(caught_type + clause.flags, list_boundaries(clause))});
  }
  return operations;
}

} // namespace td::analysis
