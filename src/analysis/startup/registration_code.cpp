// A method's operations are copied to its remainder one by one, while an abstract stack tracks the values
// that were computed without side effects. The operations of those values are at the end of the remainder, so
// a registration that consumes them is removed by truncating it.

#include "registration_code.hpp"

#include "operations.hpp"
#include "rules/library_rule.hpp"
#include "td/assembly/data_flow.hpp"

#include <algorithm>
#include <span>

namespace td::analysis {

namespace opcode = assembly::opcode;

namespace {

constexpr std::size_t k_max_call_depth = 16;
// Callees are expanded at each call, so their registrations could grow exponentially.
constexpr std::size_t k_max_registration_count = 100'000;

struct StackValue {
  enum class Kind : std::uint8_t {
    constant, // A literal, a type, a delegate, or an array of those.
    variable, // An argument, a local variable, or a field or builder property of one.
    group,    // A new route group.
    route,    // A new route, which is `pending`.
  } kind{};
  std::size_t start = 0;              // The index of its first operation in the remainder.
  std::size_t first_registration = 0; // The index of the first one that was found after `start`.
  Token token;                        // The type of a `typeof`, or the method of a delegate.
  bool is_first_argument = false;
  bool is_own_group = false; // It is a variable with a group that the method created.
  bool is_untracked = false; // It consumed a value whose operations stay in the remainder.
  std::optional<Registration> pending;
};

using ValueKind = StackValue::Kind;

bool is_literal(std::uint16_t operation) {
  return operation == opcode::ldstr || (operation >= opcode::ldnull && operation <= opcode::ldc_i8);
}

bool is_argument_load(std::uint16_t operation) {
  return (operation >= opcode::ldarg_0 && operation < opcode::ldarg_0 + 4) || operation == opcode::ldarg_s;
}

class MethodSplitter {
public:
  MethodSplitter(RegistrationParser& parser, const std::string& path, AssemblyFingerprint& assembly)
      : m_parser(parser), m_path(path), m_tokens(assembly.get_token_hasher()),
        m_metadata(assembly.get_metadata()) {}

  RegistrationCode split_body(const assembly::MethodBody& body) {
    m_code.is_registration_only = body.clauses.empty();
    m_operations = decode_operations(m_tokens, m_metadata, body);
    for (; m_index < m_operations.size(); ++m_index) {
      m_remainder.push_back(m_operations[m_index].hash);
      if (!interpret_operation(m_operations[m_index])) {
        m_stack.clear();
        m_code.is_registration_only = false;
      }
    }
    m_code.remainder_checksum =
        Hasher()
            .add(hash_remainder(0))
            .add(m_tokens.hash_token(body.locals))
            .add(body.locals && body.zeroes_locals ? 1 : 0) // A short method has no such flag.
            .finish();
    return std::move(m_code);
  }

private:
  Hash hash_remainder(std::size_t start) const {
    Hasher hasher;
    hasher.add(start);
    std::for_each(m_remainder.begin() + static_cast<std::ptrdiff_t>(start), m_remainder.end(),
                  [&](Hash hash) { hasher.add(hash); });
    return hasher.finish();
  }

  bool push_value(StackValue value) {
    value.start = m_remainder.size() - 1;
    value.first_registration = m_code.registrations.size();
    m_stack.push_back(std::move(value));
    return true;
  }

  bool has_top(ValueKind kind) const { return !m_stack.empty() && m_stack.back().kind == kind; }

  // Returns true if the top `count` values are known, and satisfy `predicate`.
  template <typename Predicate>
  bool has_values(std::size_t count, Predicate predicate) const {
    return m_stack.size() >= count && std::ranges::all_of(std::span(m_stack).last(count), predicate);
  }

  bool has_constants(std::size_t count) const {
    return has_values(count, [](const StackValue& value) { return value.kind == ValueKind::constant; });
  }

  bool has_inert_values(std::size_t count) const {
    return has_values(count, [](const StackValue& value) {
      return value.kind == ValueKind::constant || value.kind == ValueKind::variable;
    });
  }

  // Returns the value below the top `count` ones, or null if that is unknown.
  StackValue* find_receiver(std::size_t count) {
    return m_stack.size() > count ? &m_stack[m_stack.size() - count - 1] : nullptr;
  }

  // Returns false if `operation` may have an effect other than a registration.
  bool interpret_operation(const Operation& operation) {
    const assembly::Instruction& instruction = operation.instruction;
    const std::uint16_t code = instruction.get_long_opcode();
    if (operation.kind == Operation::Kind::label) {
      return std::exchange(m_stack, {}).empty();
    }
    if (operation.kind == Operation::Kind::cached_delegate || is_literal(code) || code == opcode::ldftn ||
        code == opcode::ldtoken) {
      return push_value(
          {.kind = ValueKind::constant, .token = code == opcode::ldstr ? Token() : instruction.token});
    }
    if (is_argument_load(code)) {
      return push_value({.kind = ValueKind::variable, .is_first_argument = code == opcode::ldarg_0});
    }
    if (const std::optional<assembly::LocalAccess> access = assembly::decode_local_access(instruction)) {
      return access_local(*access);
    }
    switch (code) {
    case opcode::ldfld:
      return load_member();
    case opcode::newarr:
      return has_constants(1);
    case opcode::dup:
      return duplicate_value();
    case opcode::stelem_ref:
      return has_constants(4) && (m_stack.resize(m_stack.size() - 3), true);
    case opcode::newobj:
      return create_delegate(instruction.token);
    case opcode::call:
    case opcode::callvirt:
      return interpret_call(instruction.token);
    case opcode::pop:
      return discard_value();
    case opcode::br: // A Debug build jumps to the next instruction before it returns.
      return instruction.get_jump_offsets().front() == 0 && m_stack.empty();
    case opcode::ret:
      m_code.returns_first_argument = !m_stack.empty() && m_stack.back().is_first_argument;
      return std::exchange(m_stack, {}).size() <= 1 && m_index + 1 == m_operations.size() &&
             !m_has_kept_route;
    default:
      return false;
    }
  }

  bool access_local(assembly::LocalAccess access) {
    using Action = assembly::LocalAccess::Action;
    if (access.action == Action::load) {
      // Only a method without branches has a single value for each variable, and only there do flags matter.
      return push_value(
          m_locals.try_emplace(access.index, StackValue{.kind = ValueKind::variable}).first->second);
    }
    if (access.action != Action::store || m_stack.size() != 1 || has_top(ValueKind::route)) {
      return false;
    }
    m_locals[access.index] = {.kind = ValueKind::variable,
                              .is_first_argument = m_stack.back().is_first_argument,
                              .is_own_group = m_stack.back().is_own_group || has_top(ValueKind::group)};
    m_stack.clear();
    return true;
  }

  // An optimized build keeps a variable on the stack. The original value then has several uses, so its
  // operations stay in the remainder.
  bool duplicate_value() {
    if (has_constants(1)) {
      return push_value({.kind = ValueKind::constant});
    }
    const bool is_own_group = has_top(ValueKind::group) || (m_stack.empty() && m_has_group_on_stack);
    m_has_group_on_stack = is_own_group;
    m_stack.clear();
    return push_value({.kind = ValueKind::variable, .is_own_group = is_own_group});
  }

  bool load_member() {
    if (!has_top(ValueKind::variable)) {
      return false;
    }
    m_stack.back().is_first_argument = m_stack.back().is_own_group = false;
    return true;
  }

  bool create_delegate(Token constructor) {
    if (!has_inert_values(2) || m_operations[m_index - 1].instruction.opcode != opcode::ldftn ||
        m_operations[m_index - 1].kind != Operation::Kind::instruction ||
        assembly::read_call_signature(m_metadata, constructor).parameter_count != 2) {
      return false;
    }
    const Token method = m_stack.back().token;
    m_stack.pop_back();
    m_stack.back() = {.kind = ValueKind::constant, .start = m_stack.back().start, .token = method};
    return true;
  }

  // Handles a pop, which is the last operation of the remainder.
  bool discard_value() {
    if (m_stack.empty()) {
      m_has_group_on_stack = false;
      return true;
    }
    StackValue value = std::move(m_stack.back());
    m_stack.pop_back();
    if (value.pending) {
      m_code.registrations.push_back(std::move(*value.pending));
      m_code.handlers.insert(value.token);
      m_has_kept_route = false;
    }
    // A group's conventions also apply to the routes that callees mapped earlier in the statement.
    if (value.kind == ValueKind::route || value.kind == ValueKind::group) {
      for (Registration& registration : std::span(m_code.registrations).subspan(value.first_registration)) {
        registration.checksum += hash_remainder(value.start);
      }
    }
    m_remainder.resize(value.start);
    return !value.is_untracked || discard_receiver();
  }

  bool interpret_call(Token method) {
    const Token type = get_declaring_type(m_metadata, method);
    if (!type) {
      return false;
    }
    const std::string type_name = get_full_name(m_metadata, type);
    const std::string_view name = get_member_name(m_metadata, method);
    const assembly::CallSignature signature = assembly::read_call_signature(m_metadata, method);
    if (m_parser.find_defining_assembly(m_path, type)) {
      return !signature.has_this && signature.parameter_count > 0 && expand_callee(method, signature);
    }
    if (type_name == "System.Type" && name == "GetTypeFromHandle") {
      return has_constants(1);
    }
    if (type_name == "System.Array" && name == "Empty") {
      return push_value({.kind = ValueKind::constant});
    }
    const CallEffect effect = find_call_effect(type_name, name);
    if (effect == CallEffect::none) {
      return load_member();
    }
    const std::size_t argument_count = signature.parameter_count - 1; // Without the receiver.
    if (effect == CallEffect::unknown || signature.has_this || signature.parameter_count == 0 ||
        !has_constants(argument_count)) {
      return false;
    }
    return effect == CallEffect::service || effect == CallEffect::keyed_service
               ? register_service(method, effect, signature)
               : build_route(effect, argument_count);
  }

  // Returns the name of the definition of the service type, or an empty string unless it involves first-party
  // types. A library may look for the descriptors of its own types, and react in ways that the log omits.
  std::string find_service_name(Token method, std::size_t argument_count) {
    Token definition;
    std::vector<Token> types;
    if (method.get_table() == Table::method_spec) {
      const assembly::Signature arguments =
          assembly::read_signature(m_metadata.get_blob(method, column::method_spec_instantiation));
      const bool is_named_type = arguments.skeleton.find_first_of("\x11\x12\x15", 2) == 2;
      types = arguments.types;
      definition = is_named_type && !types.empty() ? types.front() : Token();
    } else if (const Token type = argument_count > 0 ? find_receiver(argument_count - 1)->token : Token()) {
      definition = get_generic_definition(m_metadata, type);
      for_each_type(m_metadata, type, [&](Token part) { types.push_back(part); });
    }
    if (!definition || definition.get_table() == Table::type_spec) {
      return {};
    }
    std::string name = get_full_name(m_metadata, definition);
    const auto is_first_party = [&](Token type) {
      return type.get_table() != Table::type_spec &&
             m_parser.find_defining_assembly(m_path, type).has_value();
    };
    const bool is_generic = name.find('`') != std::string::npos;
    return (is_generic ? std::ranges::any_of(types, is_first_party) : is_first_party(definition)) ? name : "";
  }

  // Returns the checksum of the call at the end of the remainder, and removes it and its `argument_count`
  // arguments. Its receiver stays in place of the result.
  Hash remove_call(std::size_t argument_count) {
    const std::size_t start =
        argument_count == 0 ? m_remainder.size() - 1 : find_receiver(argument_count - 1)->start;
    const StackValue* receiver = find_receiver(argument_count);
    const Hash checksum = hash_remainder(receiver != nullptr ? receiver->start : start);
    for (const StackValue& argument : std::span(m_stack).last(argument_count)) {
      m_code.handlers.insert(argument.token);
    }
    m_stack.resize(m_stack.size() - argument_count);
    m_remainder.resize(start);
    return checksum;
  }

  // Discards the receiver of a removed call that returns nothing.
  bool discard_receiver() {
    m_remainder.push_back(hash_bytes(std::string{opcode::pop}));
    return discard_value();
  }

  bool register_service(Token method, CallEffect effect, const assembly::CallSignature& signature) {
    const std::size_t argument_count = signature.parameter_count - 1;
    std::string name = find_service_name(method, argument_count);
    if (name.empty()) {
      return false;
    }
    m_code.registrations.push_back({.kind = effect == CallEffect::service ? Registration::Kind::service
                                                                          : Registration::Kind::keyed_service,
                                    .type_name = std::move(name),
                                    .checksum = remove_call(argument_count)});
    return signature.returns_value || discard_receiver();
  }

  bool build_route(CallEffect effect, std::size_t argument_count) {
    if (m_stack.size() == argument_count && effect == CallEffect::route) {
      m_stack.insert(m_stack.begin(), {.kind = ValueKind::variable,
                                       .start = m_stack.front().start,
                                       .first_registration = m_code.registrations.size(),
                                       .is_untracked = true});
      m_has_group_on_stack = false;
    }
    StackValue* receiver = find_receiver(argument_count);
    if (receiver == nullptr || receiver->kind == ValueKind::constant) {
      return false;
    }
    if (effect == CallEffect::route_convention) {
      // A convention on a group in a variable stays in the remainder, because it affects other statements.
      if (receiver->kind == ValueKind::variable) {
        const bool is_own_group = receiver->is_own_group;
        m_stack.clear();
        return is_own_group && m_code.is_registration_only && skip_pop();
      }
    } else if (receiver->kind == ValueKind::route) {
      return false;
    } else if (effect == CallEffect::route_group) {
      *receiver = {.kind = ValueKind::group,
                   .start = receiver->start,
                   .first_registration = receiver->first_registration};
    } else {
      const Token handler = m_stack.back().token;
      if (m_operations[m_index - 1].instruction.opcode == opcode::call || !handler) {
        return false;
      }
      *receiver = {.kind = ValueKind::route,
                   .start = receiver->start,
                   .first_registration = receiver->first_registration,
                   .token = handler,
                   .is_untracked = receiver->is_untracked,
                   .pending = Registration{Registration::Kind::route,
                                           get_full_name(m_metadata, get_declaring_type(m_metadata, handler)),
                                           std::string(get_member_name(m_metadata, handler))}};
      m_has_kept_route = true;
    }
    m_stack.resize(m_stack.size() - argument_count);
    return true;
  }

  // Consumes the next operation if it is a pop.
  bool skip_pop() {
    const bool is_pop =
        m_index + 1 < m_operations.size() && m_operations[m_index + 1].instruction.opcode == opcode::pop;
    m_index += is_pop ? 1 : 0;
    return is_pop;
  }

  bool expand_callee(Token method, const assembly::CallSignature& signature) {
    const std::size_t argument_count = signature.parameter_count - 1;
    const RegistrationCode* callee =
        has_inert_values(argument_count) ? m_parser.find_registration_only_callee(m_path, method) : nullptr;
    if (callee == nullptr || has_top(ValueKind::route) ||
        m_code.registrations.size() + callee->registrations.size() > k_max_registration_count) {
      return false;
    }
    const bool is_discarded = !signature.returns_value || skip_pop();
    if (!is_discarded && !callee->returns_first_argument) {
      return false;
    }
    const Hash call_checksum = remove_call(argument_count);
    for (Registration registration : callee->registrations) {
      registration.checksum =
          Hasher().add(call_checksum).add(callee->remainder_checksum).add(registration.checksum).finish();
      m_code.registrations.push_back(std::move(registration));
    }
    return !is_discarded || discard_receiver();
  }

  RegistrationParser& m_parser;
  const std::string& m_path;
  TokenHasher& m_tokens;
  const Metadata& m_metadata;
  std::vector<Operation> m_operations;
  std::size_t m_index = 0;
  std::vector<Hash> m_remainder;
  std::vector<StackValue> m_stack;
  std::map<std::uint32_t, StackValue> m_locals;
  bool m_has_kept_route = false;     // The last route is still in the remainder.
  bool m_has_group_on_stack = false; // The topmost untracked value is a group that the method created.
  RegistrationCode m_code;
};

} // namespace

const RegistrationCode& RegistrationParser::parse_method(const std::string& path, Token method) {
  // A recursive call finds the empty entry, which is not registration-only.
  const auto [entry, is_new] = m_methods.try_emplace({path, method});
  AssemblyFingerprint& assembly = *m_build.load_assembly(path);
  const std::optional<assembly::MethodBody> body =
      is_new ? read_body(assembly.get_image(), method) : std::nullopt;
  if (body) {
    ++m_call_depth;
    entry->second = MethodSplitter(*this, path, assembly).split_body(*body);
    --m_call_depth;
    entry->second.handlers.erase(Token());
    entry->second.remainder_checksum +=
        assembly.get_declaration_hasher().hash_method(method, fingerprint::Annotations::ignored);
  }
  return entry->second;
}

std::optional<std::string> RegistrationParser::find_defining_assembly(const std::string& path, Token type) {
  if (type.get_table() == Table::type_def) {
    return path;
  }
  const Metadata& metadata = m_build.load_assembly(path)->get_metadata();
  const Token scope = metadata.get_token(get_nesting(metadata, type).back(), column::type_ref_scope);
  if (scope.get_table() != Table::assembly_ref) {
    return std::nullopt;
  }
  const std::string file_name = std::string(metadata.get_string(scope, column::assembly_ref_name)) + ".dll";
  std::string other_path = path.substr(0, path.rfind('/') + 1) + file_name;
  return m_build.get_cache().get_checkout().assemblies.contains(file_name) &&
                 m_build.load_assembly(other_path) != nullptr
             ? std::optional(std::move(other_path))
             : std::nullopt;
}

const RegistrationCode* RegistrationParser::find_registration_only_callee(const std::string& path,
                                                                          Token callee) {
  if (m_call_depth > k_max_call_depth || callee.get_table() == Table::method_spec) {
    return nullptr;
  }
  std::string callee_path = path;
  std::vector<Token> overloads{callee};
  if (callee.get_table() == Table::member_ref) {
    AssemblyFingerprint& caller = *m_build.load_assembly(path);
    const Token type_reference = get_declaring_type(caller.get_metadata(), callee);
    callee_path = find_defining_assembly(path, type_reference).value();
    AssemblyFingerprint& owner = *m_build.load_assembly(callee_path);
    const Token type =
        owner.get_token_hasher().find_type(caller.get_token_hasher().get_type_key(type_reference));
    overloads.clear();
    for (const Token method :
         type ? owner.get_metadata().get_list(type, column::type_methods) : assembly::Rows()) {
      if (get_member_name(owner.get_metadata(), method) == get_member_name(caller.get_metadata(), callee)) {
        overloads.push_back(method);
      }
    }
  }
  const RegistrationCode* code =
      overloads.size() == 1 ? &parse_method(callee_path, overloads.front()) : nullptr;
  return code != nullptr && code->is_registration_only && !code->registrations.empty() ? code : nullptr;
}

} // namespace td::analysis
