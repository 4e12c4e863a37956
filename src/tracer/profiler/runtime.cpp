#include "runtime.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

namespace td::tracer::runtime {

namespace {

struct Guid {
  std::uint32_t first;
  std::uint16_t second;
  std::uint16_t third;
  std::array<std::uint8_t, 8> rest;
};

constexpr Guid k_profiler_info_6{
    0xF30A070D, 0xBFFB, 0x46A7, {0xB1, 0xD8, 0x87, 0x81, 0xEF, 0x7B, 0x69, 0x8A}};

constexpr Guid k_metadata_emit{0xBA3FEE4C, 0xECB9, 0x4E41, {0x83, 0xB7, 0x18, 0x3F, 0xA4, 0x1C, 0xD8, 0x59}};

enum class Slot : std::uint8_t {
  query_interface = 0,
  release = 2,
  get_token_from_signature = 23, // A slot of IMetaDataEmit.
  define_user_string = 28,       // A slot of IMetaDataEmit.
  allocate = 3,                  // A slot of IMethodMalloc.
  get_next_methods = 7,          // A slot of ICorProfilerMethodEnum.
  get_class_from_object = 3,
  is_array_class = 11,
  set_event_mask = 16,
  get_module_metadata = 21,
  get_il_function_body = 22,
  get_il_function_body_allocator = 23,
  set_il_function_body = 24,
  set_il_instrumented_code_map = 29,
  do_stack_snapshot = 36,
  get_function_info_2 = 38,
  get_class_layout = 40,
  get_class_id_info_2 = 41,
  get_string_layout_2 = 60,
  get_module_info_2 = 70,
  enumerate_inliners = 83,
};

// Subscribes to class loads, module loads, compilation, exceptions, searches for precompiled code and stack
// snapshots. None of these disables precompiled code or inlining.
constexpr std::uint32_t k_events = 0x2 | 0x4 | 0x20 | 0x40 | 0x20000 | 0x10000000;
// The subset for module loads, compilation and searches for precompiled code.
constexpr std::uint32_t k_compilation_events = 0x4 | 0x20 | 0x20000;
constexpr std::uint32_t k_module_on_disk = 0x1;
constexpr std::uint32_t k_module_emitted = 0x4;

void* profiler_info = nullptr;
std::uint32_t string_length_offset = 0;
std::uint32_t string_units_offset = 0;

template <typename Returned = Result, typename... Arguments>
Returned call_method(void* object, Slot slot, Arguments... arguments) {
  void** table = *static_cast<void***>(object);
  return reinterpret_cast<Returned (*)(void*, Arguments...)>(table[static_cast<int>(slot)])(object,
                                                                                            arguments...);
}

// Calls the method `slot` of IMetaDataEmit, which adds the `length` elements at `data` to `module`.
assembly::Token emit_metadata(ModuleId module, Slot slot, const void* data, std::size_t length) {
  constexpr std::uint32_t k_open_for_writing = 1;
  void* emitter = nullptr;
  std::uint32_t token = 0;
  if (call_method(profiler_info, Slot::get_module_metadata, module, k_open_for_writing, &k_metadata_emit,
                  &emitter) >= 0) {
    call_method(emitter, slot, data, static_cast<std::uint32_t>(length), &token);
    call_method(emitter, Slot::release);
  }
  return assembly::Token(token);
}

} // namespace

bool connect_profiler(void* unknown, EventSet events) {
  return call_method(unknown, Slot::query_interface, &k_profiler_info_6, &profiler_info) >= 0 &&
         call_method(profiler_info, Slot::set_event_mask,
                     events == EventSet::all ? k_events : k_compilation_events) >= 0 &&
         call_method(profiler_info, Slot::get_string_layout_2, &string_length_offset, &string_units_offset) >=
             0;
}

ModuleSource get_module_source(ModuleId module) {
  std::u16string name(4097, u'\0');
  std::uint32_t length = 0;
  std::uint32_t flags = 0;
  void* base = nullptr;
  std::uintptr_t assembly = 0;
  if (call_method(profiler_info, Slot::get_module_info_2, module, &base,
                  static_cast<std::uint32_t>(name.size()), &length, name.data(), &assembly, &flags) < 0 ||
      (flags & k_module_on_disk) == 0) {
    return {.is_from_bytes = (flags & k_module_emitted) == 0};
  }
  return {std::filesystem::path(name.c_str()).string()};
}

Definition get_function_definition(FunctionId function) {
  Definition found;
  const Result result = call_method(profiler_info, Slot::get_function_info_2, function, std::uintptr_t{0},
                                    nullptr, &found.module, &found.token, 0U, nullptr, nullptr);
  return result < 0 ? Definition() : found;
}

Definition get_class_definition(ClassId type, ClassId* base) {
  Definition found;
  const Result result = call_method(profiler_info, Slot::get_class_id_info_2, type, &found.module,
                                    &found.token, base, 0U, nullptr, nullptr);
  return result < 0 ? Definition() : found;
}

ClassId get_element_type(ClassId type) {
  ClassId element = 0;
  return call_method(profiler_info, Slot::is_array_class, type, nullptr, &element, nullptr) == 0 ? element
                                                                                                 : 0;
}

std::vector<ClassId> get_type_arguments(ClassId type) {
  std::uint32_t count = 0;
  call_method(profiler_info, Slot::get_class_id_info_2, type, nullptr, nullptr, nullptr, 0U, &count, nullptr);
  std::vector<ClassId> arguments(count);
  if (count > 0) {
    call_method(profiler_info, Slot::get_class_id_info_2, type, nullptr, nullptr, nullptr, count, &count,
                arguments.data());
  }
  return arguments;
}

std::u16string_view read_string_field(ObjectId object, Definition field) {
  ClassId base = 0;
  call_method(profiler_info, Slot::get_class_from_object, object, &base);
  std::vector<ClassId> base_types;
  while (base != 0) {
    get_class_definition(base_types.emplace_back(std::exchange(base, 0)), &base);
  }
  if (base_types.size() < 2 || get_class_definition(base_types.end()[-2]).module != field.module) {
    return {};
  }
  struct FieldOffset {
    std::uint32_t token;
    std::uint32_t offset;
  };
  std::array<FieldOffset, 64> offsets{};
  std::uint32_t count = 0;
  call_method(profiler_info, Slot::get_class_layout, base_types.end()[-2], offsets.data(),
              static_cast<std::uint32_t>(offsets.size()), &count, nullptr);
  const auto* field_offset = std::ranges::find(offsets, field.token, &FieldOffset::token);
  return get_string(field_offset == offsets.end()
                        ? nullptr
                        : *reinterpret_cast<const ObjectId*>(object + field_offset->offset));
}

std::u16string_view get_string(ObjectId text) {
  if (text == nullptr) {
    return {};
  }
  return {reinterpret_cast<const char16_t*>(text + string_units_offset),
          *reinterpret_cast<const std::uint32_t*>(text + string_length_offset)};
}

assembly::Token define_signature(ModuleId module, assembly::Bytes signature) {
  return emit_metadata(module, Slot::get_token_from_signature, signature.data(), signature.size());
}

assembly::Token define_string(ModuleId module, const std::u16string& text) {
  return emit_metadata(module, Slot::define_user_string, text.data(), text.size());
}

assembly::Bytes get_method_body(Definition method) {
  const char* header = nullptr;
  std::uint32_t size = 0;
  const Result result =
      call_method(profiler_info, Slot::get_il_function_body, method.module, method.token, &header, &size);
  return result < 0 ? assembly::Bytes() : assembly::Bytes(header, size);
}

bool replace_body(Definition method, assembly::Bytes body) {
  void* allocator = nullptr;
  if (call_method(profiler_info, Slot::get_il_function_body_allocator, method.module, &allocator) < 0) {
    return false;
  }
  char* copy = call_method<char*>(allocator, Slot::allocate, static_cast<std::uint32_t>(body.size()));
  if (copy == nullptr) {
    return false;
  }
  body.copy(copy, body.size());
  return restore_body(method, {copy, body.size()});
}

bool restore_body(Definition method, assembly::Bytes body) {
  const void* header = body.data(); // The header has the size of the body.
  return call_method(profiler_info, Slot::set_il_function_body, method.module, method.token, header) >= 0;
}

bool set_il_offset_map(FunctionId function, const std::vector<assembly::OffsetMapping>& moves) {
  struct Entry {
    assembly::OffsetMapping move;
    std::int32_t is_accurate;
  };
  std::vector<Entry> entries;
  entries.reserve(moves.size());
  for (const assembly::OffsetMapping& move : moves) {
    entries.push_back({move, 1});
  }
  return call_method(profiler_info, Slot::set_il_instrumented_code_map, function, 1,
                     static_cast<std::uint32_t>(entries.size()), entries.data()) >= 0;
}

std::optional<std::vector<Definition>> find_inliners(ModuleId module, Definition method) {
  std::int32_t is_incomplete = 0;
  void* enumerator = nullptr;
  if (call_method(profiler_info, Slot::enumerate_inliners, module, method.module, method.token,
                  &is_incomplete, &enumerator) < 0) {
    return std::nullopt;
  }
  std::vector<Definition> inliners;
  Definition inliner; // It has the layout of COR_PRF_METHOD.
  for (std::uint32_t count = 0; call_method(enumerator, Slot::get_next_methods, 1U, &inliner, &count) == 0;) {
    inliners.push_back(inliner);
  }
  call_method(enumerator, Slot::release);
  return is_incomplete != 0 ? std::nullopt : std::optional(inliners);
}

void walk_stack(const std::function<bool(FunctionId)>& visit) {
  if (profiler_info == nullptr) {
    return; // The interposer can be loaded without the profiler.
  }
  const auto on_frame = +[](FunctionId function, std::uintptr_t /*address*/, std::uintptr_t /*frame*/,
                            std::uint32_t /*context_size*/, void* /*context*/, void* visitor) -> Result {
    // Function 0 stands for a run of native frames.
    return function == 0 || (*static_cast<std::function<bool(FunctionId)>*>(visitor))(function) ? 0 : 1;
  };
  call_method(profiler_info, Slot::do_stack_snapshot, std::uintptr_t{0}, on_frame, 0U, &visit, nullptr, 0U);
}

} // namespace td::tracer::runtime
