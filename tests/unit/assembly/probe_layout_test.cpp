#include "support/real_assembly.hpp"
#include "td/assembly/rewriter.hpp"
#include "td/assembly/structure.hpp"

#include <catch2/catch.hpp>

#include <random>
#include <set>

using namespace td;
using namespace td::assembly;
using namespace std::string_literals;

namespace {

// No compiler emits `break`, so it identifies a probe. An `ldc.i4` with the index of the flag follows.
constexpr std::uint16_t k_break = 0x01;

struct SimulatedRun {
  std::string flags;
  std::set<std::uint32_t> executed_offsets; // In the original code.
  std::set<std::size_t> taken_outcome_flags;
};

// Follows random branches through the instrumented `body`, until it returns or a random call throws.
SimulatedRun simulate_run(const MethodBody& body, const ProbeLayout& layout, std::mt19937& random) {
  const RewrittenMethod rewritten = insert_probes(body, layout, [](std::size_t flag) {
    std::string probe{static_cast<char>(k_break), static_cast<char>(opcode::ldc_i4)};
    append_bytes(probe, static_cast<std::uint32_t>(flag));
    return probe;
  });
  const Bytes code = read_method_body(rewritten.body).code;
  std::map<std::size_t, std::uint32_t> original_offsets;
  for (const auto& [from, to] : rewritten.moves) {
    original_offsets[to] = from;
  }
  SimulatedRun run{std::string(layout.get_flag_count(), '\0')};
  std::size_t offset = 0;
  for (int step_count = 0;; ++step_count) {
    if (const auto original = original_offsets.find(offset); original != original_offsets.end()) {
      run.executed_offsets.insert(original->second);
    }
    Cursor cursor(code, offset);
    const Instruction instruction = read_instruction(cursor);
    const std::uint32_t last_offset = std::prev(original_offsets.upper_bound(offset))->second;
    if (instruction.opcode == k_break) {
      run.flags.at(Cursor(read_instruction(cursor).bytes, 1).read_u32()) = 1;
    }
    offset = code.size() - cursor.get_remaining().size();
    std::vector<std::int32_t> jumps = instruction.get_jump_offsets();
    if (instruction.can_fall_through()) {
      jumps.push_back(0);
    }
    const bool is_call = instruction.opcode == opcode::call || instruction.opcode == opcode::callvirt;
    if (jumps.empty() || (is_call && random() % 10 == 0) || (jumps.size() > 1 && step_count > 2000)) {
      break;
    }
    const std::size_t outcome = random() % jumps.size();
    offset += jumps[outcome];
    if (jumps.size() > 1) {
      const auto next = std::ranges::upper_bound(layout.get_blocks(), last_offset, {}, &Block::offset);
      run.taken_outcome_flags.insert(
          layout.get_outcome_flag(next - layout.get_blocks().begin() - 1, outcome));
    }
  }
  layout.set_implied_flags(run.flags);
  return run;
}

} // namespace

TEST_CASE("the flags of a random run show the branches that it took, and no instruction that did not run") {
  const MappedFile file(testing::find_runtime_assembly("System.Threading.Channels.dll"));
  const Image image(file.get_bytes());
  std::mt19937 random(17);
  std::size_t partial_run_count = 0;
  for (const Token method : image.get_metadata().get_rows(Table::method_def)) {
    const std::optional<MethodBody> body = read_body(image, method);
    if (!body) {
      continue;
    }
    INFO(get_member_name(image.get_metadata(), method));
    const ProbeLayout layout(*body);
    const SimulatedRun run = simulate_run(*body, layout, random);
    std::set<std::uint32_t> statement_starts(layout.get_checkpoints().begin(),
                                             layout.get_checkpoints().end());
    for (const Block& block : layout.get_blocks()) {
      statement_starts.insert(block.offset);
    }
    for (Cursor code(body->code); !code.is_at_end(); read_instruction(code)) {
      const auto offset = static_cast<std::uint32_t>(body->code.size() - code.get_remaining().size());
      if (statement_starts.contains(offset) || !run.executed_offsets.contains(offset)) {
        REQUIRE(layout.is_reached(run.flags, offset) == run.executed_offsets.contains(offset));
      }
    }
    for (std::size_t flag = layout.get_outcome_flag(0, 0); flag < layout.get_flag_count(); ++flag) {
      REQUIRE((run.flags[flag] != 0) == run.taken_outcome_flags.contains(flag));
    }
    const std::string encoded = layout.encode_flags(run.flags);
    REQUIRE(layout.decode_flags(encoded) == run.flags);
    partial_run_count += encoded.empty() ? 0 : 1;
  }
  CHECK(partial_run_count > 50);
}

TEST_CASE("encoded flags apply to a method that differs in nops and in blocks that did not run") {
  const std::string call = "\x28\x01\x00\x00\x06"s;
  // if (a) { F(); } F(); F(); The second version has another branch in the `if`, and a nop.
  const std::string before = "\x02\x2C\x05"s + call + call + call + "\x2A";
  const std::string after = "\x02\x2C\x08\x03\x2C\x05"s + call + call + '\0' + call + "\x2A";
  const ProbeLayout old_layout({.code = before});
  const ProbeLayout new_layout({.code = after});
  std::string flags(old_layout.get_flag_count(), '\0');
  // The branch was taken, and the last call threw.
  flags[0] = flags[2] = flags[old_layout.get_checkpoint_flag(1)] = flags[old_layout.get_outcome_flag(0, 0)] =
      1;

  const std::string new_flags = new_layout.decode_flags(old_layout.encode_flags(flags));
  std::vector<std::uint32_t> reached_offsets;
  for (const std::uint32_t offset : {0, 3, 6, 11, 16, 17, 22}) {
    if (new_layout.is_reached(new_flags, offset)) {
      reached_offsets.push_back(offset);
    }
  }
  CHECK(reached_offsets == std::vector<std::uint32_t>{0, 11, 16, 17});
}

TEST_CASE("no checkpoint follows a tail call") {
  const std::string code = "\xFE\x14\x28\x01\x00\x00\x06\x2A"s;
  CHECK(ProbeLayout({.code = code}).get_checkpoints().empty());
  CHECK(ProbeLayout({.code = Bytes(code).substr(2)}).get_checkpoints() == std::vector<std::uint32_t>{5});
}
