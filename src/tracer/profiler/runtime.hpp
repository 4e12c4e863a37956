#pragma once

#include "td/assembly/cursor.hpp"
#include "td/assembly/rewriter.hpp"

#include <cstdint>
#include <optional>
#include <string>

// The runtime's side of the profiling API (ICorProfilerInfo6), called by slot number so that no
// headers of the runtime are needed.
namespace td::tracer {

using Result = std::int32_t; // Negative for a failure.
using ModuleId = std::uintptr_t;
using ClassId = std::uintptr_t;
using FunctionId = std::uintptr_t;
using ObjectId = const char*;

// Identifies the definition of a type or member. `module` is 0 for one that has no definition, such as an
// array.
struct Definition {
  ModuleId module = 0;
  std::uint32_t token = 0;
};

struct ModuleSource {
  std::string path; // Empty if it was not loaded from a file.
  bool is_from_bytes = false;
};

namespace runtime {

enum class EventSet : std::uint8_t { all, modules_and_compilation };

// `unknown` is the argument of ICorProfilerCallback::Initialize.
bool connect_profiler(void* unknown, EventSet events);

ModuleSource get_module_source(ModuleId module);
Definition get_function_definition(FunctionId function);
Definition get_class_definition(ClassId type, ClassId* base = nullptr);
// Returns the element type of `type`, or 0 if it is not an array.
ClassId get_element_type(ClassId type);
std::vector<ClassId> get_type_arguments(ClassId type);
// Returns the value of the string `field` of `object`. A direct subclass of System.Object must declare the
// field, or the result is empty. The result is valid until the callback that supplied `object` returns.
std::u16string_view read_string_field(ObjectId object, Definition field);

// Returns the characters of a System.String. The garbage collector must not be able to run meanwhile.
std::u16string_view get_string(ObjectId text);

// Adds a StandAloneSig row to `module`. Returns no token on failure.
assembly::Token define_signature(ModuleId module, assembly::Bytes signature);
// Adds the string literal `text` to `module`. Returns no token on failure.
assembly::Token define_string(ModuleId module, const std::u16string& text);

assembly::Bytes get_method_body(Definition method);
bool replace_body(Definition method, assembly::Bytes body);
// Makes `body`, which is an earlier result of get_method_body for `method`, its body again.
bool restore_body(Definition method, assembly::Bytes body);
// Reports the changed IL offsets `moves` of `function`, so that stack traces keep their line numbers.
bool set_il_offset_map(FunctionId function, const std::vector<assembly::OffsetMapping>& moves);

// Returns the methods whose ReadyToRun code in `module` contains an inlined copy of `method`, or std::nullopt
// if `module` has no complete list of those.
std::optional<std::vector<Definition>> find_inliners(ModuleId module, Definition method);

// Visits the managed frames of this thread, innermost first, while `visit` returns true.
void walk_stack(const std::function<bool(FunctionId)>& visit);

} // namespace runtime
} // namespace td::tracer
