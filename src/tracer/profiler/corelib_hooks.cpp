// Inserts a call to native code at the start of each method in hook_table.hpp.

#include "corelib_hooks.hpp"

#include "hook_handler.hpp"
#include "il_emitter.hpp"
#include "log_writer.hpp"
#include "method_lookup.hpp"
#include "precompiled_code.hpp"
#include "td/assembly/rewriter.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

namespace td::tracer {

using namespace assembly;
using trace_log::HookAction;
using trace_log::HookOperand;
using trace_log::OperandKind;

namespace {

// Written once, before any managed code runs.
ModuleId hooked_module = 0;
Token message_field;
Rows resource_loader_methods;

using Hooks = std::span<const Hook>;

bool is_this_operand(const HookOperand& operand) {
  return operand.kind != OperandKind::none && operand.parameter.empty();
}

// Returns IL for `condition ? if_true : if_false`. Each alternative must be shorter than 126 bytes.
std::string make_conditional(const std::string& condition, std::string if_true, const std::string& if_false) {
  if_true += {opcode::br_s, static_cast<char>(if_false.size())};
  return condition + std::string{opcode::brfalse_s, static_cast<char>(if_true.size())} + if_true + if_false;
}

class HookInstaller {
public:
  HookInstaller(ModuleId module, const Image& image)
      : m_module(module), m_image(image), m_metadata(image.get_metadata()) {
    std::set<std::string_view> names{
        "Marshal", "Convert", "Object", "Exception", "EnumerationOptions", trace_log::k_resource_loader_type};
    names.insert(std::begin(trace_log::k_caller_types), std::end(trace_log::k_caller_types));
    for (const Hooks hooks : {Hooks(trace_log::k_hooks), Hooks(trace_log::k_resource_hooks),
                              Hooks(trace_log::k_search_change_hooks), Hooks(trace_log::k_search_hooks)}) {
      for (const Hook& hook : hooks) {
        names.insert(hook.type);
      }
    }
    for (const Token type : m_metadata.get_rows(Table::type_def)) {
      if (const std::string_view name = m_metadata.get_string(type, column::type_name);
          name.starts_with("Runtime") || names.contains(name)) {
        m_types.emplace(name, type);
      }
    }
  }

  void install_hooks(Hooks hooks) {
    const Token signature = find_call_signature();
    for (const Hook& hook : hooks) {
      for (const Token method : find_overloads(hook)) {
        install_hook(hook, method, signature);
        m_hooked_methods.insert(method);
      }
    }
  }

  // Returns false if one of `hooks` could not be installed.
  bool try_install_hooks(Hooks hooks) {
    try {
      install_hooks(hooks);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }

  void reject_precompiled_callers() const {
    CallerIndex callers(m_image);
    for (const std::string_view type : trace_log::k_caller_types) {
      callers.add_callers(list_methods(type));
    }
    for (const Token method : m_hooked_methods) {
      for (const Token caller : callers.get_direct_callers(method)) {
        reject_precompiled_code({m_module, caller.value});
      }
    }
  }

  // Returns no methods if this runtime does not have `type`.
  Rows list_methods(std::string_view type) const {
    return m_types.contains(type) ? m_metadata.get_list(m_types.at(type), column::type_methods) : Rows();
  }

  Token find_field(std::string_view type, std::string_view name) const {
    return find_member(type, column::type_fields, column::field_name, name);
  }

private:
  void install_hook(const Hook& hook, Token method, Token signature) {
    std::string prologue =
        make_operand(hook, method, hook.subject) + make_operand(hook, method, hook.argument);
    if (hook.action == HookAction::log_members || hook.action == HookAction::log_directory_search) {
      prologue += make_operand(hook, method, hook.second_argument);
      emit_pointer(prologue, reinterpret_cast<const void*>(hook.action == HookAction::log_members
                                                               ? get_member_handler(hook.member_kind)
                                                               : &handle_search_hook));
    } else {
      emit_pointer(prologue, &hook);
      emit_pointer(prologue, reinterpret_cast<const void*>(&handle_hook));
    }
    emit_instruction(prologue, opcode::calli, signature);
    emit_instruction(prologue, opcode::pop);
    if (!insert_prologue(m_module, m_image, method, prologue)) {
      throw Error("the runtime rejected the new body of " + std::string(hook.method));
    }
  }

  [[noreturn]] static void throw_not_found(std::string_view type, std::string_view member) {
    throw Error("cannot instrument " + std::string(type) + "." + std::string(member) +
                ": not found in System.Private.CoreLib");
  }

  Token find_member(std::string_view type, Column list, Column name_column, std::string_view name) const {
    for (const Token row : m_metadata.get_list(m_types.at(type), list)) {
      if (m_metadata.get_string(row, name_column) == name) {
        return row;
      }
    }
    throw_not_found(type, name);
  }

  Token find_method(std::string_view type, std::string_view name) const {
    return find_member(type, column::type_methods, column::method_name, name);
  }

  // Returns true if `operand` is optional, and `method` lacks its parameter or takes no string.
  bool is_omitted(Token method, const HookOperand& operand) const {
    return operand.kind == OperandKind::optional_text_argument &&
           (!find_argument_index(m_metadata, method, operand.parameter) ||
            read_signature(m_metadata.get_blob(method, column::method_signature))
                    .skeleton.find(element::string) == std::string::npos);
  }

  // Returns the overload with the operands of `hook` that has the fewest parameters, or all of them for
  // OperandKind::target_argument.
  std::vector<Token> find_overloads(const Hook& hook) const {
    std::vector<Token> overloads;
    std::map<std::uint32_t, Token> by_parameter_count;
    for (const Token method : list_methods(hook.type)) {
      const std::string_view name = m_metadata.get_string(method, column::method_name);
      const auto has_operand = [&](const HookOperand& operand) {
        return is_this_operand(operand) ? !is_static(m_metadata, method)
                                        : operand.parameter.empty() || is_omitted(method, operand) ||
                                              find_argument_index(m_metadata, method, operand.parameter);
      };
      if ((hook.method.ends_with('|') ? name.starts_with(hook.method) : name == hook.method) &&
          m_metadata.get_number(method, column::method_rva) != 0 && has_operand(hook.subject) &&
          has_operand(hook.argument) && has_operand(hook.second_argument)) {
        overloads.push_back(method);
        by_parameter_count[count_parameters(m_metadata.get_blob(method, column::method_signature))] = method;
      }
    }
    if (by_parameter_count.empty()) {
      throw_not_found(hook.type, hook.method);
    }
    return hook.subject.kind == OperandKind::target_argument
               ? overloads
               : std::vector{by_parameter_count.begin()->second};
  }

  // Reuses an existing signature. Adding one would open the metadata for writing, which costs a tenth of a
  // host's startup time.
  Token find_call_signature() const {
    // Every runtime has the signature of QueryInterface, which takes three pointers and returns an integer.
    const std::string start{
        0x09, 3, element::int32, element::native_int, element::pointer, element::value_type};
    const std::string end{element::pointer, element::native_int};
    for (const Token row : m_metadata.get_rows(Table::stand_alone_sig)) {
      if (const Bytes blob = m_metadata.get_blob(row, column::stand_alone_signature);
          blob.starts_with(start) && blob.ends_with(end)) {
        return row;
      }
    }
    throw Error("no signature for a native call");
  }

  // Returns Convert.ToString(object), which accepts null.
  Token find_to_string() const {
    const std::string signature{0, 1, element::string, element::object};
    for (const Token row : m_metadata.get_list(m_types.at("Convert"), column::type_methods)) {
      if (m_metadata.get_string(row, column::method_name) == "ToString" &&
          m_metadata.get_blob(row, column::method_signature) == signature) {
        return row;
      }
    }
    throw_not_found("Convert", "ToString");
  }

  // Returns IL that pushes the handle of the type that `load` pushes, or of the type of any other object, or
  // 0.
  std::string make_target_operand(const std::string& load) const {
    std::string if_type = load;
    emit_instruction(if_type, opcode::ldfld, find_field("RuntimeType", "m_handle"));
    std::string if_object = load;
    emit_instruction(if_object, opcode::call, find_method("Object", "GetType"));
    emit_instruction(if_object, opcode::ldfld, find_field("RuntimeType", "m_handle"));
    std::string is_type = load;
    emit_instruction(is_type, opcode::isinst, m_types.at("RuntimeType"));
    const std::string if_null{opcode::ldc_i4_0, static_cast<char>(opcode::conv_i)};
    return make_conditional(is_type, if_type, make_conditional(load, if_object, if_null));
  }

  // Returns IL that pushes `operand` as a native integer.
  std::string make_operand(const Hook& hook, Token method, const HookOperand& operand) const {
    std::string code;
    if (operand.kind == OperandKind::none || operand.kind == OperandKind::unused_argument ||
        is_omitted(method, operand)) {
      emit_instruction(code, opcode::ldc_i4_0);
      emit_instruction(code, opcode::conv_i);
      return code;
    }
    emit_instruction(code, operand.kind == OperandKind::method_handle_argument ? opcode::ldarga_s
                                                                               : opcode::ldarg_s);
    code += static_cast<char>(
        is_this_operand(operand) ? 0 : *find_argument_index(m_metadata, method, operand.parameter));
    const auto load_field = [&](std::string_view type, std::string_view name) {
      emit_instruction(code, opcode::ldfld, find_field(type, name));
    };
    const auto call_method = [&](std::string_view type, std::string_view name) {
      emit_instruction(code, opcode::call, find_method(type, name));
    };
    switch (operand.kind) {
    case OperandKind::handle:
      load_field(hook.type, "m_handle");
      break;
    case OperandKind::cached_type:
      load_field(hook.type, "m_runtimeType");
      [[fallthrough]];
    case OperandKind::type_argument:
      load_field("RuntimeType", "m_handle");
      break;
    case OperandKind::target_argument:
      code = make_target_operand(code);
      break;
    case OperandKind::type_handle_argument: // It may be null, which the hooked method reports itself.
      call_method("RuntimeTypeHandle", "ToIntPtr");
      break;
    case OperandKind::method_handle_argument:
      call_method("RuntimeMethodHandleInternal", "get_Value");
      break;
    case OperandKind::assembly:
      call_method("RuntimeAssembly", "get_ManifestModule");
      [[fallthrough]];
    case OperandKind::module:
      call_method("RuntimeModule", "GetUnderlyingNativeHandle");
      break;
    case OperandKind::assembly_name:
      load_field(hook.type, "_name");
      call_method("Marshal", "StringToCoTaskMemUTF8");
      break;
    case OperandKind::resource_data_offset:
      if (hook.type != "ResourceReader") {
        load_field(hook.type, "_reader");
      }
      load_field("ResourceReader", "_dataSectionOffset");
      break;
    case OperandKind::recursion_argument:
      call_method("EnumerationOptions", "get_RecurseSubdirectories");
      break;
    case OperandKind::to_string_argument:
      emit_instruction(code, opcode::call, find_to_string());
      [[fallthrough]];
    case OperandKind::text_argument:
    case OperandKind::optional_text_argument:
      call_method("Marshal", "StringToCoTaskMemUTF8");
      break;
    default:
      break;
    }
    emit_instruction(code, opcode::conv_i);
    return code;
  }

  ModuleId m_module;
  const Image& m_image;
  const Metadata& m_metadata;
  std::map<std::string_view, Token> m_types;
  std::set<Token> m_hooked_methods;
};

} // namespace

void install_corelib_hooks(ModuleId core_library, const std::string& path) {
  try {
    const Image image(map_file_permanently(path));
    HookInstaller installer(core_library, image);
    message_field = installer.find_field("Exception", "_message");
    installer.install_hooks(trace_log::k_hooks);
    if (installer.try_install_hooks(trace_log::k_resource_hooks)) {
      resource_loader_methods = installer.list_methods(trace_log::k_resource_loader_type);
    }
    if (installer.try_install_hooks(trace_log::k_search_change_hooks)) {
      installer.try_install_hooks(trace_log::k_search_hooks);
    }
    installer.reject_precompiled_callers();
    hooked_module = core_library;
  } catch (const std::exception& error) {
    append_record({.event = Event::hooks_missing}, error.what());
  }
}

Definition get_exception_message_field() {
  return {hooked_module, message_field.value};
}

bool is_resource_loader_method(Definition method) {
  return hooked_module != 0 && method.module == hooked_module &&
         method.token - resource_loader_methods.first.value < resource_loader_methods.count;
}

} // namespace td::tracer
