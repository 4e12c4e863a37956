#include "library_hooks.hpp"

#include "il_emitter.hpp"
#include "library_hook_handler.hpp"
#include "log_writer.hpp"
#include "method_lookup.hpp"
#include "model_hook_handler.hpp"
#include "modules.hpp"
#include "precompiled_code.hpp"
#include "td/assembly/rewriter.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

namespace td::tracer {

using namespace assembly;
using trace_log::LibraryHook;
using trace_log::MethodName;

namespace {

class LibraryInstrumenter {
public:
  LibraryInstrumenter(ModuleId module, Bytes file)
      : m_module(module), m_image(file), m_metadata(m_image.get_metadata()),
        m_may_be_precompiled(file.find(std::string_view("RTR\0", 4)) != Bytes::npos) {}

  std::uint32_t get_major_version() const { return assembly::get_major_version(m_metadata); }

  Token find_type(std::string_view name) const {
    for (const Token type : m_metadata.get_rows(Table::type_def)) {
      if (get_type_name(m_metadata, type) == name) {
        return type;
      }
    }
    throw Error("cannot find the type " + std::string(name));
  }

  void install_hook(const LibraryHook& hook) {
    const std::vector<Token> overloads = find_overloads(hook.method);
    if (!hook.parameter.empty() && std::ranges::none_of(overloads, [&](Token method) {
          return find_argument_index(m_metadata, method, hook.parameter).has_value();
        })) {
      throw Error("cannot find the parameter " + std::string(hook.parameter));
    }
    for (const Token method : overloads) {
      m_hooked.insert(method);
      if (hook.action != trace_log::LibraryHookAction::mark_emptiness_test) {
        m_prologues[method] += make_call(make_operands(method, hook), hook);
      } else if (!mark_emptiness_tests(method, hook)) {
        throw Error("the runtime rejected the new body of " + std::string(hook.method.name));
      }
    }
  }

  // Inserts the calls that install_hook has generated. Returns false if the runtime rejects a new body.
  bool insert_prologues() const {
    return std::ranges::all_of(m_prologues, [&](const auto& prologue) {
      return insert_prologue(m_module, m_image, prologue.first, prologue.second);
    });
  }

  // Returns the instrumented methods and their direct and indirect callers in the module, whose precompiled
  // code may have inlined them. The compiler may devirtualize a call, so a virtual method matches by name.
  std::set<Token> find_rejected_methods() const {
    if (m_hooked.empty() || !m_may_be_precompiled) {
      return {};
    }
    CallerIndex callers(m_image);
    callers.add_callers(m_metadata.get_rows(Table::method_def));
    std::set<Token> rejected = m_hooked;
    for (std::vector<Token> pending(m_hooked.begin(), m_hooked.end()); !pending.empty();) {
      const Token callee = pending.back();
      pending.pop_back();
      const auto reject_all = [&](const std::vector<Token>& methods) {
        std::ranges::copy_if(methods, std::back_inserter(pending),
                             [&](Token caller) { return rejected.insert(caller).second; });
      };
      reject_all(callers.get_direct_callers(callee));
      reject_all(callers.find_virtual_callers(callee));
    }
    return rejected;
  }

private:
  std::vector<Token> find_overloads(const MethodName& name) const {
    std::vector<Token> overloads;
    for (const Token method : m_metadata.get_list(find_type(name.type), column::type_methods)) {
      if (get_member_name(m_metadata, method) == name.name &&
          m_metadata.get_number(method, column::method_rva) != 0) {
        overloads.push_back(method);
      }
    }
    return overloads.empty() ? throw Error("cannot find the method " + std::string(name.name)) : overloads;
  }

  bool is_struct_method(Token method) const {
    return method.get_table() == Table::method_def &&
           is_value_type(m_metadata, get_declaring_type(m_metadata, method));
  }

  // Returns the shortest instruction that loads the argument at `index`, as the compiler emits it.
  static std::string make_argument_load(std::uint32_t index) {
    return index < 4 ? std::string{static_cast<char>(opcode::ldarg_0 + index)}
                     : std::string{opcode::ldarg_s, static_cast<char>(index)};
  }

  Token find_getter(const MethodName& name) const {
    for (const Token member : m_metadata.get_rows(Table::member_ref)) {
      if (get_member_name(m_metadata, member) == name.name) {
        if (const Token type = get_declaring_type(m_metadata, member);
            type && get_type_name(m_metadata, type) == name.type) {
          return member;
        }
      }
    }
    for (const Token method : m_metadata.get_list(find_type(name.type), column::type_methods)) {
      if (get_member_name(m_metadata, method) == name.name &&
          count_parameters(m_metadata.get_blob(method, column::method_signature)) ==
              (is_static(m_metadata, method) ? 1 : 0)) {
        return method;
      }
    }
    throw Error("cannot find the getter " + std::string(name.name));
  }

  // Returns IL that replaces the value on the stack by the result of `getter`, which `name` identifies.
  std::string make_getter_call(const MethodName& name, Token getter) const {
    std::string call;
    if (!name.argument.empty()) {
      const Token text = runtime::define_string(m_module, {name.argument.begin(), name.argument.end()});
      emit_instruction(call, opcode::ldstr,
                       text ? text : throw Error("the runtime rejected a string literal"));
    }
    const bool is_virtual_call = getter.get_table() == Table::member_ref ||
                                 !(is_struct_method(getter) || is_static(m_metadata, getter));
    emit_instruction(call, is_virtual_call ? opcode::callvirt : opcode::call, getter);
    return call;
  }

  // Returns IL that pushes the text.
  std::string make_text_operand(Token method, const LibraryHook& hook) const {
    const bool has_getters = !hook.getters.front().name.empty();
    const std::optional<std::uint32_t> index =
        has_getters && hook.parameter.empty() ? 0 : find_argument_index(m_metadata, method, hook.parameter);
    if (!index) {
      return {opcode::ldnull};
    }
    std::string load = make_argument_load(*index);
    std::string calls;
    for (const MethodName& name : std::ranges::reverse_view(hook.getters)) {
      if (name.name.empty()) {
        continue;
      }
      if (name.name == trace_log::k_cast) {
        std::string cast;
        emit_instruction(cast, opcode::isinst, find_type(name.type));
        calls.insert(0, cast);
        continue;
      }
      const Token getter = find_getter(name);
      calls.insert(0, make_getter_call(name, getter));
      if (is_struct_method(getter)) {
        load = {opcode::ldarga_s, static_cast<char>(*index)};
      } else {
        calls.insert(0, {opcode::dup, opcode::brfalse_s, static_cast<char>(calls.size())});
      }
    }
    return load + calls;
  }

  // Returns IL that pushes the receiver and the text.
  std::string make_operands(Token method, const LibraryHook& hook) const {
    const bool has_receiver = !is_static(m_metadata, method) && !is_struct_method(method);
    return static_cast<char>(has_receiver ? opcode::ldarg_0 : opcode::ldnull) +
           make_text_operand(method, hook);
  }

  std::string make_call(std::string operands, const LibraryHook& hook) {
    if (!m_signature) {
      m_signature = runtime::define_signature(m_module, std::string{0, 3, element::void_type, element::object,
                                                                    element::object, element::native_int});
    }
    emit_pointer(operands, &hook);
    emit_pointer(operands, reinterpret_cast<const void*>(&handle_library_hook));
    emit_instruction(operands, opcode::calli,
                     m_signature ? m_signature : throw Error("the runtime rejected the hook's signature"));
    return operands;
  }

  // Returns true if `block` only evaluates `GetChildren().Any()` on what `load_argument` pushes, and
  // branches.
  bool is_emptiness_test(const Block& block, std::string_view load_argument) const {
    std::vector<Instruction> instructions;
    for (Cursor code(block.code); !code.is_at_end();) {
      instructions.push_back(read_instruction(code));
    }
    const auto is_call = [&](std::size_t index, std::uint16_t operation, std::string_view name) {
      return instructions[index].opcode == operation &&
             get_member_name(m_metadata, instructions[index].token) == name;
    };
    return instructions.size() == 4 && instructions[0].bytes == load_argument &&
           is_call(1, opcode::callvirt, "GetChildren") && is_call(2, opcode::call, "Any") &&
           instructions[3].is_branch();
  }

  // Passes the tested object to the handler before each such block, and null after it.
  bool mark_emptiness_tests(Token method, const LibraryHook& hook) {
    const MethodBody body = read_body(m_image, method).value();
    const std::vector<Block> blocks = split_into_blocks(body);
    const std::string load_argument =
        make_argument_load(find_argument_index(m_metadata, method, hook.parameter).value());
    const std::string load_null{opcode::ldnull};
    std::map<std::size_t, std::string> prefixes;
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      if (is_emptiness_test(blocks[index], load_argument)) {
        prefixes[index] = make_call(load_argument + load_null, hook);
        for (const std::uint32_t successor : blocks[index].successors) {
          prefixes.try_emplace(successor, make_call(load_null + load_null, hook));
        }
      }
    }
    add_hooked_method({m_module, method.value});
    return runtime::replace_body({m_module, method.value}, insert_code(body, blocks, [&](std::size_t index) {
                                                             return prefixes[index];
                                                           }).body);
  }

  ModuleId m_module;
  Image m_image;
  const Metadata& m_metadata;
  bool m_may_be_precompiled; // The file contains the signature of a ReadyToRun header.
  Token m_signature;
  std::set<Token> m_hooked;
  std::map<Token, std::string> m_prologues;
};

// Returns false if a hook could not be installed.
bool instrument_library(ModuleId module, std::string_view file_name, LibraryInstrumenter& instrumenter) {
  bool is_complete = true;
  for (const LibraryHook& hook : trace_log::k_library_hooks) {
    try {
      if (hook.file_name == file_name && instrumenter.get_major_version() >= hook.min_version) {
        instrumenter.install_hook(hook);
      }
    } catch (const std::exception&) {
      is_complete = false;
    }
  }
  for (const Token method : instrumenter.find_rejected_methods()) {
    reject_precompiled_code({module, method.value});
  }
  return is_complete && instrumenter.insert_prologues(); // Some hooks work only together.
}

// Returns false if a type is missing, as ConfigurationManager is before version 6.
bool register_receiver_types(ModuleId module, std::string_view file_name,
                             const LibraryInstrumenter& instrumenter) {
  try {
    for (const trace_log::ReceiverType& type : trace_log::k_receiver_types) {
      if (type.file_name == file_name) {
        register_receiver_type({module, instrumenter.find_type(type.type).value}, type.receiver);
      }
    }
    return true;
  } catch (const Error&) {
    return false;
  }
}

// Returns false if a hook could not be installed.
bool try_install_hooks(ModuleId module, const std::string& path) {
  try {
    const Bytes file = map_file_permanently(path);
    const std::string_view file_name = trace_log::get_file_name(path);
    LibraryInstrumenter instrumenter(module, file);
    const bool has_types = register_receiver_types(module, file_name, instrumenter);
    const bool is_complete = instrument_library(module, file_name, instrumenter);
    // In a composite ReadyToRun image, which its components name, other modules inline the hooked methods.
    if (has_types && is_complete && file.find(".r2r.dll") == Bytes::npos) {
      append_record({.event = Event::library_hooked,
                     .module = find_module(module).number,
                     .number = instrumenter.get_major_version()});
    }
    return is_complete;
  } catch (const std::exception&) {
    return false;
  }
}

} // namespace

void install_library_hooks(ModuleId module, const std::string& path) {
  const std::string_view file_name = trace_log::get_file_name(path);
  register_model_module(module, file_name);
  const bool is_listed =
      std::ranges::count(trace_log::k_library_hooks, file_name, &LibraryHook::file_name) > 0 ||
      std::ranges::count(trace_log::k_receiver_types, file_name, &trace_log::ReceiverType::file_name) > 0;
  if (is_listed && !try_install_hooks(module, path) &&
      (file_name == trace_log::k_configuration_module ||
       file_name == trace_log::k_environment_provider_module)) {
    append_record({.event = Event::environment_listed});
  }
}

} // namespace td::tracer
