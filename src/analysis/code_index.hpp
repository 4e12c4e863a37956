#pragma once

#include "imports.hpp"
#include "td/assembly/data_flow.hpp"

namespace td::analysis {

// A type or a member of a first-party assembly, which need not have been loaded.
struct CodeReference {
  AssemblyFingerprint* assembly = nullptr;
  Token token;

  const Metadata& get_metadata() const { return assembly->get_metadata(); }
  bool operator==(const CodeReference&) const = default;
  bool operator<(const CodeReference& other) const {
    return assembly == other.assembly ? token.value < other.token.value
                                      : std::less()(assembly, other.assembly);
  }
};

// Resolves references between the first-party assemblies of one build.
class CodeIndex {
public:
  CodeIndex(AssemblyCache& cache, const fs::path& test_assembly) : m_build(cache, test_assembly) {}

  // Returns null unless the Dependency::path `path` is a first-party assembly.
  AssemblyFingerprint* load_assembly(const std::string& path);
  AssemblyFingerprint* load_test_assembly();
  const std::string& get_path(const AssemblyFingerprint* assembly) const { return m_paths.at(assembly); }

  // Returns the definition of the type that declares `member`. Its assembly is null unless it is first-party.
  CodeReference resolve_declaring_type(CodeReference member);
  // Returns the first-party methods that the operand of `instruction`, in `assembly`, may call. A virtual
  // call may dispatch to every override with that name.
  std::vector<CodeReference> resolve_callees(AssemblyFingerprint* assembly,
                                             const assembly::Instruction& instruction);
  // Returns the first-party methods that `method` calls, makes a delegate of, or starts as a state machine.
  const std::vector<CodeReference>& find_callees(CodeReference method);

  // Returns `methods` and all that they call, directly or not.
  std::set<CodeReference> find_transitive_callees(std::vector<CodeReference> methods);

private:
  const std::multimap<std::string_view, CodeReference>& get_virtual_methods();

  BuildOutput m_build;
  std::map<const AssemblyFingerprint*, std::string> m_paths;
  std::map<CodeReference, CodeReference> m_declaring_types;
  std::map<CodeReference, std::vector<CodeReference>> m_callees;
  std::optional<std::multimap<std::string_view, CodeReference>> m_virtual_methods;
};

// Returns true if `instruction` has a method as its operand.
bool has_method_operand(const Metadata& metadata, const assembly::Instruction& instruction);

// Returns the same key for the definition of a field or method and for each reference to it. Overloads share
// it.
Hash get_member_key(CodeReference member);

// Returns the name of the assembly that the reference `type` resolves to, or an empty string if `type` is a
// definition.
std::string_view get_scope_name(const Metadata& metadata, Token type);

} // namespace td::analysis
