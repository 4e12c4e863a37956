#include "probes.hpp"

#include "il_emitter.hpp"
#include "log_writer.hpp"
#include "td/base/error.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

namespace td::tracer {

using namespace assembly;

namespace {

struct HiddenProbes {
  Bytes original_body;
  Bytes probed_body;
  std::size_t compilation_count = 0; // Several instantiations may be compiled at once.
};

struct CompiledMethods {
  std::mutex mutex;
  std::unordered_set<std::uint64_t> ids;
  std::unordered_map<std::uint64_t, HiddenProbes> hidden_probes;
};

// The set is never destroyed, because the runtime's threads keep compiling while the process exits.
CompiledMethods& get_compiled_methods() {
  static auto* const k_methods = new CompiledMethods;
  return *k_methods;
}

std::uint64_t make_method_id(Definition method, const Module& module) {
  return std::uint64_t{module.number} << 32 | method.token;
}

std::string make_probe(const char* hit_flag) {
  std::string code;
  emit_pointer(code, hit_flag);
  emit_instruction(code, opcode::ldc_i4_1);
  emit_instruction(code, opcode::stind_i1);
  return code;
}

// Returns true if `method` was logged as Event::method_probed, which requires a branch or a handler.
bool add_probes(FunctionId function, Definition method, const Module& module) {
  try {
    const MethodBody body = read_method_body(runtime::get_method_body(method));
    const ProbeLayout layout(body);
    const std::vector<Block>& blocks = layout.get_blocks();
    const bool has_branches = !body.clauses.empty() || std::ranges::any_of(blocks, [](const Block& block) {
      return block.successors.size() > 1;
    });
    // The hit flags are the text of the records, so they too survive a killed host.
    const char* flags = append_record({.event = Event::method_covered,
                                       .module = module.number,
                                       .number = method.token,
                                       .caller = static_cast<std::uint32_t>(body.code.size())},
                                      std::string(layout.get_flag_count(), '\0'));
    const char* block_flags =
        has_branches
            ? append_record({.event = Event::method_probed, .module = module.number, .number = method.token},
                            std::string(blocks.size(), '\0'))
            : flags;
    if (flags == nullptr || block_flags == nullptr) {
      return false;
    }
    const RewrittenMethod rewritten = insert_probes(body, layout, [&](std::size_t flag) {
      return make_probe((flag < blocks.size() ? block_flags : flags) + flag);
    });
    return runtime::replace_body(method, rewritten.body) &&
           runtime::set_il_offset_map(function, rewritten.moves) && has_branches;
  } catch (const Error&) {
    return false; // The entire method counts instead.
  }
}

} // namespace

void log_compilation(FunctionId function, Definition method, const Module& module) {
  // Each tier and instantiation compiles the method again. The lock is held throughout, so that no other
  // thread compiles it without its probes.
  const std::lock_guard lock(get_compiled_methods().mutex);
  if (get_compiled_methods().ids.insert(make_method_id(method, module)).second &&
      !(are_probes_enabled() && add_probes(function, method, module))) {
    append_record({.event = Event::method_compiled, .module = module.number, .number = method.token});
  }
}

bool can_inline(Definition method, const Module& module) {
  const std::lock_guard lock(get_compiled_methods().mutex);
  return !are_probes_enabled() || get_compiled_methods().ids.contains(make_method_id(method, module));
}

void begin_hidden_compilation(FunctionId function, Definition method, const Module& module) {
  const std::lock_guard lock(get_compiled_methods().mutex);
  const auto [entry, is_new] =
      get_compiled_methods().hidden_probes.try_emplace(make_method_id(method, module));
  HiddenProbes& probes = entry->second;
  if (is_new) {
    probes.original_body = runtime::get_method_body(method);
    add_probes(function, method, module);
    probes.probed_body = runtime::get_method_body(method);
  } else if (probes.compilation_count == 0 && !probes.probed_body.empty()) {
    runtime::restore_body(method, probes.probed_body);
  }
  ++probes.compilation_count;
}

void end_hidden_compilation(Definition method, const Module& module) {
  const std::lock_guard lock(get_compiled_methods().mutex);
  const auto entry = get_compiled_methods().hidden_probes.find(make_method_id(method, module));
  if (entry != get_compiled_methods().hidden_probes.end() && --entry->second.compilation_count == 0 &&
      !entry->second.original_body.empty()) {
    runtime::restore_body(method, entry->second.original_body);
  }
}

} // namespace td::tracer
