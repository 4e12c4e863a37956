#include "precompiled_code.hpp"

#include <mutex>
#include <set>
#include <vector>

namespace td::tracer {

namespace {

struct PrecompiledCode {
  std::mutex mutex;
  std::vector<Definition> hooked_methods;
  std::set<ModuleId> indexed_modules; // Their images list the methods that each method was inlined into.
  std::set<ModuleId> rejected_modules;
  std::set<std::pair<ModuleId, std::uint32_t>> rejected_methods;
};

PrecompiledCode& get_precompiled_code() {
  static auto* const k_code = new PrecompiledCode;
  return *k_code;
}

// Returns false if `module` does not list its inlined methods.
bool reject_inliners(PrecompiledCode& code, ModuleId module, Definition hooked_method) {
  const std::optional<std::vector<Definition>> inliners = runtime::find_inliners(module, hooked_method);
  for (const Definition inliner : inliners.value_or(std::vector<Definition>())) {
    code.rejected_methods.emplace(inliner.module, inliner.token);
  }
  return inliners.has_value();
}

} // namespace

void add_hooked_method(Definition method) {
  PrecompiledCode& code = get_precompiled_code();
  const std::lock_guard lock(code.mutex);
  code.hooked_methods.push_back(method);
  code.rejected_methods.emplace(method.module, method.token);
}

void reject_precompiled_code(Definition method) {
  PrecompiledCode& code = get_precompiled_code();
  const std::lock_guard lock(code.mutex);
  code.rejected_methods.emplace(method.module, method.token);
}

void find_unhooked_code(ModuleId module) {
  PrecompiledCode& code = get_precompiled_code();
  const std::lock_guard lock(code.mutex);
  bool is_indexed = true;
  for (const Definition method : code.hooked_methods) {
    is_indexed = is_indexed && reject_inliners(code, module, method);
    if (method.module != module) {
      continue;
    }
    if (!is_indexed) {
      code.rejected_modules.insert(module);
    }
    for (const ModuleId earlier : code.indexed_modules) {
      reject_inliners(code, earlier, method);
    }
  }
  if (is_indexed) {
    code.indexed_modules.insert(module);
  }
}

void remove_precompiled_module(ModuleId module) {
  PrecompiledCode& code = get_precompiled_code();
  const std::lock_guard lock(code.mutex);
  code.indexed_modules.erase(module);
  std::erase_if(code.hooked_methods, [&](Definition method) { return method.module == module; });
}

bool has_unhooked_code(Definition method) {
  PrecompiledCode& code = get_precompiled_code();
  const std::lock_guard lock(code.mutex);
  return code.rejected_modules.contains(method.module) ||
         code.rejected_methods.contains({method.module, method.token});
}

} // namespace td::tracer
