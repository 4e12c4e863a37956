// Derives the routes by which the runtime hands out members and metadata from the installed
// System.Private.CoreLib. Each must pass through a hook of the tracer, or be exempted here with a reason.

#include "support/real_assembly.hpp"
#include "td/assembly/data_flow.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/text.hpp"
#include "td/trace_log/hook_table.hpp"

#include <catch2/catch.hpp>

#include <set>
#include <span>

using namespace td;
using namespace td::assembly;

namespace {

struct MethodGroup {
  std::string_view type;
  std::string_view names;
  std::string_view reason;
};

// clang-format off
// Every route from public code to one of these must pass through a hook.
constexpr MethodGroup k_guarded[] = {
    {"RuntimeTypeHandle", "GetFirstIntroducedMethod GetNextIntroducedMethod GetFields GetInterfaceMethodImplementation"},
    {"Delegate", "BindToMethodName"},
    {"Enum", "GetEnumValuesAndNames"},
    {"RuntimeMethodHandle", "GetMethodBody"},
    {"RuntimeAssembly", "GetExportedTypes GetFullName GetManifestResourceInfo GetManifestResourceNames GetReferencedAssemblies GetResource GetTypeCore GetTypeCoreIgnoreCase"},
    {"RuntimeModule", "GetTypes"},
    {"AssemblyExtensions", "InternalTryGetRawMetadata"},
    {"RuntimeType", "GetGuid"},
    {"MetadataImport", "EnumEvents EnumFields EnumNestedTypes EnumProperties"},
    {"MemberInfoCache`1", "AddField AddMethod GetMemberList"},
    {"Sys", "GetEnv GetEnviron"},
    {"ResourceReader", "GetNameHash GetNamePosition"},
};

// The native methods of reflection that need no hook, and the managed ones at which a route is safe.
constexpr MethodGroup k_exempt[] = {
    {"ModuleHandle",
     "ResolveField ResolveMethod ResolveType ",
     "The result goes through the hooks of RuntimeTypeCache, or is a type that is loaded. First-party callers depend on entire assemblies."},
    {"MetadataImport",
     "GetMemberRefProps GetSignatureFromToken GetUserString IsValidToken ",
     "It takes a token from IL that was read, or from a first-party caller that depends on entire assemblies."},
    {"MetadataImport",
     "Enum ",
     "Its wrappers that list members are checked instead. The others list the attributes and parameters of a member."},
    {"RuntimeTypeHandle",
     "GetMethodAt ",
     "The result goes through RuntimeTypeCache.GetMethod."},
    {"RuntimeAssembly",
     "GetVersion ",
     "The result is read through the hooks of AssemblyName."},
    {"AssemblyName",
     "<GetAssemblyName>g__GetAssemblyNameInternal InitializeAssemblySpec",
     "The result is read through the hooks of AssemblyName."},
    {"RuntimeTypeHandle",
     "CompareCanonicalHandles ConstructName ContainsGenericVariables "
     "CreateInstanceForAnotherGenericParameter FreeGCHandle GetActivationInfo "
     "GetArgumentTypesFromFunctionPointer GetArrayRank GetAssemblyIfExists GetAssemblySlow "
     "GetAttributes GetConstraints GetDeclaringMethodForGenericParameter GetDeclaringTypeHandle "
     "GetDeclaringTypeHandleForGenericVariable GetElementTypeHandle GetGCHandle "
     "GetGenericTypeDefinition GetGenericVariableIndex GetInstantiation GetInterfaces "
     "GetModuleIfExists GetModuleSlow GetNumVirtuals GetNumVirtualsAndStaticVirtuals "
     "GetRuntimeTypeFromHandleSlow GetToken GetUtf8NameInternal Instantiate InternalAlloc "
     "InternalAllocNoChecks InternalAllocNoChecks_FastPath IsGenericVariable "
     "IsUnmanagedFunctionPointer MakeArray MakeByRef MakeFunctionPointer MakePointer MakeSZArray "
     "RegisterCollectibleTypeDependency SatisfiesConstraints VerifyInterfaceIsImplemented "
     "_IsVisible ",
     "It shows the layout, bases or name of a loaded type, which are its dependency, or it allocates."},
    {"RuntimeMethodHandle",
     "ConstructInstantiation Destroy GetAttributes GetFunctionPointer GetGenericParameterCount "
     "GetImplAttributes GetLoaderAllocatorInternal GetMethodDef GetMethodFromCanonical "
     "GetMethodInstantiation GetMethodTable GetNativeCode GetResolver GetSlot "
     "GetStubIfNeededInternal GetStubIfNeededSlow GetTypicalMethodDefinition GetUtf8NameInternal "
     "HasMethodInstantiation InvokeMethod IsAsyncMethod IsCAVisibleFromDecoratedType IsCollectible "
     "IsConstructor IsDynamicMethod IsGenericMethodDefinition IsTypicalMethodDefinition "
     "StripMethodInstantiation ",
     "It shows or calls a method that a hook handed out, whose declaration is a dependency."},
    {"RuntimeFieldHandle",
     "AcquiresContextFromThis GetApproxDeclaringMethodTable GetAttributes GetEnCFieldAddr "
     "GetFieldDataReference GetInstanceFieldOffset GetLoaderAllocatorInternal GetRVAFieldInfo "
     "GetStaticFieldAddress GetStaticFieldForGenericType GetToken GetUtf8NameInternal GetValue "
     "GetValueDirect IsFastPathSupported SetValue SetValueDirect ",
     "It shows or accesses a field that a hook handed out, whose declaration is a dependency."},
    {"Signature",
     "AreEqual GetCallingConventionFromFunctionPointerAtOffsetInternal GetCustomModifiersAtOffset "
     "GetParameterOffsetInternal GetTypeParameterOffsetInternal Init ",
     "It shows the signature of a member that a hook handed out."},
    {"MetadataImport",
     "GetClassLayout GetCustomAttributeProps GetDefaultValue GetEventProps GetFieldDefProps "
     "GetFieldMarshal GetFieldOffset GetGenericParamProps GetMarshalAs GetMetadataImport GetName "
     "GetNamespace GetPInvokeMap GetParamDefProps GetParentToken GetPropertyProps GetScopeProps "
     "GetSigOfFieldDef GetSigOfMethodDef ",
     "It shows the declaration or attributes of a type or member that is a dependency already."},
    {"CustomAttribute",
     "CreateCustomAttributeInstance CreatePropertyOrFieldData ParseAttributeUsageAttribute ",
     "It builds an attribute of a type or member that is a dependency already, and binds its named arguments through the hooks."},
    {"Delegate",
     "AdjustTarget BindToMethodInfo Construct CreateMethodInfo GetInvokeMethod GetMethodDesc "
     "GetMulticastInvoke GetMulticastInvokeSlow InitializeVirtualCallStub ",
     "It binds or shows a method that code named or that a hook handed out."},
    {"RuntimeAssembly",
     "GetCodeBase GetEntryPoint GetFlags GetForwardedType GetHashAlgorithm GetImageRuntimeVersion "
     "GetIsCollectible GetIsDynamic GetLocale GetLocation GetManifestModule GetManifestModuleSlow "
     "GetModule GetModules GetPublicKey GetSimpleName GetTokenInternal InternalLoad ",
     "It shows what is part of the dependency on every loaded assembly, or where that was loaded from."},
    {"RuntimeModule",
     "GetFullyQualifiedName GetScopeName ",
     "It shows the name of a loaded module."},
    {"ModuleHandle",
     "GetDynamicMethod GetMDStreamVersion GetModuleType GetPEKind GetToken ",
     "It shows the kind of a loaded module, or makes a dynamic method."},
    {"TypeNameResolver",
     "ResolveGenericParamToTypeHandle ",
     "It resolves a generic parameter of an UnsafeAccessor, whose target types count entirely."},
    {"RuntimeType", "GetMemberWithSameMetadataDefinitionAs", "It returns the definition of a member that a hook handed out."},
    {"ResourceReader", "GetResourceData", "Only code that requested the stream itself, or a custom set, has a reader."},
    {"ResourceReader", "GetValueForNameIndex", "An enumerator calls it only after AllocateStringForNameIndex."},
    {"RuntimeTypeCache", "GetInterfaceList", "A type's interfaces are part of its dependency."},
    {"Environment", "GetEnvironmentVariableCore_NoArrayPool", "It reads the array pool's settings."},
    {"Environment", "SetEnvironmentVariableCore", "It copies the environment, which is then read through the hooks."},
};
// clang-format on

// The types whose native methods must all be in one of the two lists.
constexpr std::string_view k_reflection_types[] = {
    "AssemblyExtensions", "AssemblyName", "CustomAttribute",   "Delegate",           "Enum",
    "MetadataImport",     "ModuleHandle", "RuntimeAssembly",   "RuntimeFieldHandle", "RuntimeMethodHandle",
    "RuntimeModule",      "RuntimeType",  "RuntimeTypeHandle", "Signature",          "TypeNameResolver"};

std::set<std::string> get_names(std::span<const MethodGroup> groups) {
  std::set<std::string> names;
  for (const MethodGroup& group : groups) {
    for (const std::string& name : split(group.names, ' ')) {
      names.insert(std::string(group.type) + "." + name);
    }
  }
  return names;
}

struct CoreLibrary {
  MappedFile file{testing::find_runtime_assembly("System.Private.CoreLib.dll")};
  Image image{file.get_bytes()};
  const Metadata& metadata = image.get_metadata();
  std::map<std::string, std::set<std::string>> callers; // Overloads share a name.
  std::set<std::string> native_methods;
  std::set<std::string> entry_points; // Public or virtual.

  // A local function, such as the stub of a P/Invoke, has the name of its method.
  std::string get_name(Token method) const {
    std::string_view name = get_member_name(metadata, method);
    name = name.find(">g____PInvoke") != std::string_view::npos ? name.substr(1, name.find('>') - 1)
                                                                : name.substr(0, name.find('|'));
    const Token type = get_declaring_type(metadata, method);
    return std::string(type ? get_type_name(metadata, type) : "") + "." + std::string(name);
  }

  CoreLibrary() {
    for (const Token method : metadata.get_rows(Table::method_def)) {
      const std::uint32_t flags = metadata.get_number(method, column::method_flags);
      const Token type = get_declaring_type(metadata, method);
      const std::string name = get_name(method);
      const std::optional<MethodBody> body = read_body(image, method);
      if (!body && (flags & flag::method_abstract) == 0 &&
          std::ranges::count(k_reflection_types, get_type_name(metadata, type)) > 0) {
        native_methods.insert(name);
      }
      if ((flags & flag::method_virtual) != 0 ||
          ((flags & flag::member_access) == flag::member_public && is_public(metadata, type))) {
        entry_points.insert(name);
      }
      for (Cursor code(body.value_or(MethodBody()).code); !code.is_at_end();) {
        if (const Instruction instruction = read_instruction(code);
            is_call(instruction) || instruction.opcode == opcode::ldftn) {
          callers[get_name(instruction.token)].insert(name);
        }
      }
    }
  }

  // Returns the entry points that call a guarded method without passing through one of `barriers`.
  std::set<std::string> find_unguarded_routes(std::set<std::string> barriers) const {
    std::set<std::string> routes;
    const std::set<std::string> guarded = get_names(k_guarded);
    for (std::vector<std::string> pending(guarded.begin(), guarded.end()); !pending.empty();) {
      const std::string method = std::move(pending.back());
      pending.pop_back();
      if (!barriers.insert(method).second) {
        continue;
      }
      if (entry_points.contains(method)) {
        routes.insert(method);
      } else if (callers.contains(method)) {
        pending.insert(pending.end(), callers.at(method).begin(), callers.at(method).end());
      }
    }
    return routes;
  }
};

std::set<std::string> get_hooked_names() {
  std::set<std::string> names;
  using Hooks = std::span<const trace_log::Hook>;
  for (const Hooks hooks : {Hooks(trace_log::k_hooks), Hooks(trace_log::k_resource_hooks)}) {
    for (const trace_log::Hook& hook : hooks) {
      names.insert(std::string(hook.type) + "." + std::string(hook.method.substr(0, hook.method.find('|'))));
    }
  }
  return names;
}

} // namespace

TEST_CASE_METHOD(CoreLibrary, "each route to members, metadata and variables is hooked or exempt") {
  std::set<std::string> barriers = get_names(k_exempt);
  std::set<std::string> unclassified = native_methods;
  REQUIRE(unclassified.size() > 100);
  const std::set<std::string> guarded = get_names(k_guarded);
  std::erase_if(unclassified,
                [&](const std::string& name) { return barriers.contains(name) || guarded.contains(name); });
  CAPTURE(unclassified);
  CHECK(unclassified.empty());

  barriers.merge(get_hooked_names());
  const std::set<std::string> unguarded = find_unguarded_routes(barriers);
  CAPTURE(unguarded);
  CHECK(unguarded.empty());

  barriers.erase("RuntimeTypeCache.GetMethod");
  CHECK(find_unguarded_routes(barriers).contains("MethodBase.GetCurrentMethod"));
}

TEST_CASE_METHOD(CoreLibrary, "each search hook is in a method that opens its directory before it returns") {
  for (const trace_log::Hook& hook : trace_log::k_search_hooks) {
    CAPTURE(hook.method);
    CHECK(callers["FileSystemEnumerable`1..ctor"].contains(std::string(hook.type) + "." +
                                                           std::string(hook.method)));
    CHECK(callers["FileSystemEnumerable`1.set_ShouldIncludePredicate"].contains(std::string(hook.type) + "." +
                                                                                std::string(hook.method)));
  }
  constexpr std::array k_call_chain{"FileSystemEnumerable`1..ctor",
                                    "DelegateEnumerator..ctor",
                                    "FileSystemEnumerator`1..ctor",
                                    "FileSystemEnumerator`1.Init",
                                    "FileSystemEnumerator`1.CreateDirectoryHandle",
                                    "Sys.OpenDir"};
  for (std::size_t index = 1; index < k_call_chain.size(); ++index) {
    CAPTURE(k_call_chain[index]);
    CHECK(callers[k_call_chain[index]].contains(k_call_chain[index - 1]));
  }
}

TEST_CASE_METHOD(CoreLibrary,
                 "the data flow of every method of the runtime has a producer for each operand") {
  std::size_t operand_count = 0;
  std::set<std::string> incomplete;
  for (Token method(Table::method_def, 1); method.get_row() <= metadata.get_rows(Table::method_def).count;
       method.value += 5) {
    const std::optional<MethodBody> body = read_body(image, method);
    // An exception handler starts with a value that no instruction pushed.
    for (const FlowNode& node :
         body && body->clauses.empty() ? build_data_flow(metadata, *body) : std::vector<FlowNode>()) {
      for (const Producers& operand :
           node.instruction.bytes.empty() ? std::vector<Producers>() : node.operands) {
        ++operand_count;
        if (operand.empty() || (node.instruction.opcode == opcode::ret &&
                                !read_call_signature(metadata, method).returns_value)) {
          incomplete.insert(get_name(method));
        }
      }
    }
  }
  CHECK(operand_count > 50'000);
  CAPTURE(incomplete);
  CHECK(incomplete.empty());
}
