#include "statements.hpp"

#include "td/assembly/data_flow.hpp"

#include <algorithm>
#include <numeric>

namespace td::analysis {

namespace {

constexpr std::uint16_t k_throw_opcode = 0x7A;
constexpr std::uint16_t k_initobj_opcode = 0xFE15;

std::int64_t get_offset(const assembly::MethodBody& body, const assembly::Instruction& instruction) {
  return instruction.bytes.data() - body.code.data();
}

// Returns, for each offset in `body`, the number of values, branches and exception clauses that span it.
std::vector<int> count_spans(const Metadata& metadata, const assembly::MethodBody& body) {
  const std::int64_t size = std::ssize(body.code);
  std::vector<int> counts(body.code.size() + 1);
  const auto add_span = [&](std::int64_t start, std::int64_t last) {
    if (start >= 0 && start < std::min(last, size - 1)) {
      ++counts[static_cast<std::size_t>(start + 1)];
      --counts[static_cast<std::size_t>(std::min(last + 1, size))];
    }
  };
  const std::vector<assembly::FlowNode> nodes = assembly::build_data_flow(metadata, body);
  for (const assembly::FlowNode& node : nodes) {
    const assembly::Instruction& instruction = node.instruction;
    if (instruction.bytes.empty()) {
      continue; // The node is a variable.
    }
    const std::int64_t offset = get_offset(body, instruction);
    for (const assembly::Producers& operand : node.operands) {
      for (const std::uint32_t producer : operand) {
        const assembly::Instruction& source = nodes[producer].instruction;
        add_span(source.bytes.empty() ? offset : get_offset(body, source), offset);
      }
    }
    for (const std::int32_t distance : instruction.get_jump_offsets()) {
      const std::int64_t target = offset + std::ssize(instruction.bytes) + distance;
      add_span(std::min(offset, target), std::max(offset, target - 1));
    }
    if (instruction.opcode == assembly::opcode::ret || instruction.opcode == k_throw_opcode) {
      add_span(offset, size);
    }
  }
  for (const assembly::ExceptionClause& clause : body.clauses) {
    add_span(clause.try_offset, std::int64_t{clause.handler_offset} + clause.handler_length - 1);
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  return counts;
}

// A label belongs to the statement that precedes it, and the exception clauses belong to the last one.
std::vector<Statement> partition_operations(AssemblyFingerprint& owner, const assembly::MethodBody& body) {
  const std::vector<int> span_counts = count_spans(owner.get_metadata(), body);
  std::vector<Statement> statements;
  std::int64_t previous_offset = -1;
  for (const Operation& operation : decode_operations(owner.get_token_hasher(), owner.get_metadata(), body)) {
    bool is_start = statements.empty();
    if (operation.kind != Operation::Kind::label) {
      // The boundary may be at a nop, or at the start of a cached delegate, which have no operation.
      const std::int64_t offset = get_offset(body, operation.instruction);
      const auto first = span_counts.begin() + previous_offset + 1;
      is_start = is_start || std::count(first, span_counts.begin() + offset + 1, 0) > 0;
      // The span of a cached delegate's value lasts beyond its other instructions.
      previous_offset = offset + std::ssize(operation.instruction.bytes) - 1;
    }
    if (is_start) {
      statements.push_back({.group = statements.size()});
    }
    statements.back().operations.push_back(operation);
  }
  if (!statements.empty() && statements.back().operations.size() == 1 &&
      statements.back().operations.front().instruction.opcode == assembly::opcode::ret) {
    statements.pop_back();
  }
  return statements;
}

std::optional<assembly::LocalAccess> find_local_access(const Operation& operation) {
  return operation.kind == Operation::Kind::instruction ? assembly::decode_local_access(operation.instruction)
                                                        : std::nullopt;
}

// The compiler reuses variables, so a statement that starts by overwriting one does not share its value.
void assign_groups(std::vector<Statement>& statements) {
  using Action = assembly::LocalAccess::Action;
  const auto find_root = [&](std::size_t index) {
    while (statements[index].group != index) {
      index = statements[index].group = statements[statements[index].group].group;
    }
    return index;
  };
  std::map<std::uint32_t, std::size_t> last_users; // By the index of the variable.
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const std::vector<Operation>& operations = statements[index].operations;
    bool is_conditional = false;
    for (auto operation = operations.begin(); operation != operations.end(); ++operation) {
      is_conditional = is_conditional || operation->kind == Operation::Kind::label ||
                       !operation->instruction.get_jump_offsets().empty();
      if (const std::optional<assembly::LocalAccess> access = find_local_access(*operation)) {
        const bool is_store = access->action == Action::store ||
                              (access->action == Action::address && operation + 1 != operations.end() &&
                               operation[1].instruction.opcode == k_initobj_opcode);
        std::size_t& last_user = last_users.try_emplace(access->index, index).first->second;
        if (is_conditional || !is_store) {
          const std::size_t root = find_root(last_user);
          statements[find_root(index)].group = root;
        }
        last_user = index;
      }
    }
  }
  for (std::size_t index = 0; index < statements.size(); ++index) {
    statements[index].group = find_root(index);
  }
}

void compute_checksums(AssemblyFingerprint& owner, const assembly::MethodBody& body,
                       std::vector<Statement>& statements) {
  struct GroupState {
    Hash checksum = 0;
    std::map<std::uint32_t, Hash> ordinals; // By the index of the variable.
  };
  const std::vector<assembly::Signature> local_types =
      body.locals ? assembly::read_local_types(
                        owner.get_metadata().get_blob(body.locals, column::stand_alone_signature))
                  : std::vector<assembly::Signature>();
  std::map<std::size_t, GroupState> groups;
  for (Statement& statement : statements) {
    GroupState& group = groups[statement.group];
    Hasher hasher;
    hasher.add(group.checksum);
    for (const Operation& operation : statement.operations) {
      const std::optional<assembly::LocalAccess> access = find_local_access(operation);
      if (access && access->index < local_types.size()) {
        hasher.add(static_cast<Hash>(access->action))
            .add(group.ordinals.try_emplace(access->index, group.ordinals.size()).first->second)
            .add(owner.get_token_hasher().hash_token(local_types[access->index]));
      } else {
        hasher.add(operation.hash);
      }
    }
    statement.checksum = group.checksum = hasher.finish();
  }
}

} // namespace

std::vector<Statement> split_statements(AssemblyFingerprint& owner, const assembly::MethodBody& body) {
  std::vector<Statement> statements = partition_operations(owner, body);
  assign_groups(statements);
  compute_checksums(owner, body, statements);
  return statements;
}

} // namespace td::analysis
