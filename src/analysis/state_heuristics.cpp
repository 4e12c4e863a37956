#include "state_heuristics.hpp"

#include "td/assembly/structure.hpp"
#include "td/fingerprint/attribute_hasher.hpp"

#include <algorithm>
#include <span>

namespace td::analysis {

namespace {

constexpr std::string_view k_store_prefixes[] = {
    "Add",        "Append",    "Cancel",        "Clear",   "Close",      "Configure", "Dequeue",
    "Disable",    "Dispose",   "Enable",        "Enqueue", "ExceptWith", "Exchange",  "Fill",
    "Initialize", "Insert",    "IntersectWith", "Pop",     "Push",       "Register",  "Remove",
    "Replace",    "Reset",     "Resize",        "Reverse", "Set",        "Sort",      "TryDequeue",
    "TryPop",     "TryRemove", "TrySet",        "TryTake", "TryUpdate",  "UnionWith", "Unregister",
    "Use",        "add_",      "remove_",       "set_"};
constexpr std::string_view k_cache_prefixes[] = {"CompareExchange", "Decrement", "EnsureInitialized",
                                                 "GetOrAdd",        "Increment", "TryAdd"};
// The methods of these types return a modified copy.
constexpr std::string_view k_immutable_types[] = {
    "DateOnly", "DateTime", "Decimal", "Immutable", "IImmutable", "Regex", "String", "TimeOnly", "TimeSpan"};
// The static methods of these types modify their first argument.
constexpr std::string_view k_static_mutator_types[] = {
    "Array", "CollectionExtensions", "ImmutableInterlocked", "Interlocked", "LazyInitializer", "Volatile"};
// The types of the base class library whose static members configure the process.
constexpr std::string_view k_process_types[] = {"ActivitySource",
                                                "AppContext",
                                                "AppDomain",
                                                "AssemblyLoadContext",
                                                "ClaimsPrincipal",
                                                "Console",
                                                "CryptoConfig",
                                                "CultureInfo",
                                                "DbProviderFactories",
                                                "Encoding",
                                                "Environment",
                                                "HttpClient",
                                                "NativeLibrary",
                                                "Thread",
                                                "ThreadPool",
                                                "TimeZoneInfo",
                                                "Trace",
                                                "TypeDescriptor",
                                                "UriParser",
                                                "WebRequest"};

struct MemberNames {
  std::string_view assembly;
  std::string_view type;
  std::string_view member;

  bool is_in_base_library() const {
    return assembly.starts_with("System") || assembly == "mscorlib" || assembly == "netstandard";
  }
  bool is_of_process_type() const { return std::ranges::count(k_process_types, type) > 0; }
};

MemberNames get_names(CodeReference member) {
  const Metadata& metadata = member.get_metadata();
  const Token type = get_declaring_type(metadata, member.token);
  return {type ? get_scope_name(metadata, type) : "System", type ? get_type_name(metadata, type) : "",
          get_member_name(metadata, member.token)};
}

StateWrite get_process_state(const MemberNames& names) {
  return {k_process_state, "the process's " + std::string(names.type)};
}

} // namespace

StateWrite get_environment_state() {
  return {hash_bytes("environment"), "an environment variable"};
}

StateWrite get_package_state(std::string_view assembly_name) {
  return {hash_bytes(assembly_name), "static state of " + std::string(assembly_name)};
}

Mutation classify_mutation(CodeReference method, bool has_this) {
  const MemberNames names = get_names(method);
  const bool is_immutable =
      has_any_prefix(k_immutable_types, names.type) && !names.type.starts_with("StringBuilder");
  if (has_this ? is_immutable : std::ranges::count(k_static_mutator_types, names.type) == 0) {
    return Mutation::none;
  }
  // A metric only counts, and the value of an AsyncLocal or ThreadLocal seldom affects another class.
  if (has_any_prefix(k_cache_prefixes, names.member) || names.type.ends_with("Counter`1") ||
      (names.member == "set_Value" && names.type.ends_with("Local`1"))) {
    return Mutation::cache_update;
  }
  return has_any_prefix(k_store_prefixes, names.member) ||
                 (!has_this && (names.member == "Write" || names.member == "Update"))
             ? Mutation::store
             : Mutation::none;
}

bool may_return_part_of_operand(std::string_view method_name) {
  constexpr std::string_view k_prefixes[] = {"ElementAt", "Find",   "First",  "Get", "Last",
                                             "Peek",      "Single", "TryGet", "get_"};
  return has_any_prefix(k_prefixes, method_name);
}

bool is_lookup(std::string_view method_name) {
  return method_name == "TryGetValue" || method_name == "ContainsKey";
}

std::optional<StateWrite> find_state_set_by(CodeReference method) {
  const MemberNames names = get_names(method);
  const bool is_accessor = names.member.starts_with("set_") || names.member.starts_with("add_") ||
                           names.member.starts_with("remove_");
  if (!is_accessor && !has_any_prefix(k_store_prefixes, names.member)) {
    return std::nullopt;
  }
  if (!names.is_in_base_library()) {
    // An extension method changes its receiver, and a method with a result is usually a factory.
    const bool is_command = !names.type.ends_with("Extensions") &&
                            !assembly::read_call_signature(method.get_metadata(), method.token).returns_value;
    return is_accessor || is_command ? std::optional(get_package_state(names.assembly)) : std::nullopt;
  }
  if (names.member == "SetEnvironmentVariable") {
    return get_environment_state();
  }
  const bool is_setting = names.member == "SetCurrentDirectory" || names.is_of_process_type() ||
                          (is_accessor && names.type != "Activity");
  return is_setting && !names.member.ends_with("Color") ? std::optional(get_process_state(names))
                                                        : std::nullopt;
}

std::optional<StateWrite> find_state_exposed_by(CodeReference member) {
  const MemberNames names = get_names(member);
  if (!names.is_in_base_library()) {
    return get_package_state(names.assembly);
  }
  return names.is_of_process_type() ? std::optional(get_process_state(names)) : std::nullopt;
}

std::set<Hash> find_shared_fixtures(AssemblyFingerprint& tests) {
  const Metadata& metadata = tests.get_metadata();
  const auto is_fixture_name = [&](std::string_view name) {
    return is_in_any_framework(tests.get_frameworks(), &FrameworkTraits::shared_fixture_prefixes,
                               has_any_prefix, name);
  };
  std::set<Hash> keys;
  for (const Token instance : metadata.get_rows(Table::type_spec)) {
    if (const Token generic = get_generic_definition(metadata, instance);
        generic && is_fixture_name(get_type_name(metadata, generic))) {
      for_each_type(metadata, instance,
                    [&](Token type) { keys.insert(tests.get_token_hasher().get_type_key(type)); });
    }
  }
  for (const Token attribute : metadata.find_rows(column::attribute_parent, Token(Table::assembly, 1))) {
    if (is_fixture_name(fingerprint::get_attribute_name(metadata, attribute))) {
      for (const ValuePart& part :
           fingerprint::split_attribute_value(metadata.get_blob(attribute, column::attribute_value))) {
        keys.insert(TokenHasher::get_type_key(part.bytes.substr(0, part.bytes.find(','))));
      }
    }
  }
  return keys;
}

} // namespace td::analysis
