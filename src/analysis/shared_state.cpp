#include "td/analysis/shared_state.hpp"

#include "imports.hpp"
#include "state_analyzer.hpp"
#include "td/analysis/test_classes.hpp"
#include "td/assembly/structure.hpp"
#include "td/fingerprint/attribute_hasher.hpp"
#include "td/fingerprint/framework_types.hpp"

#include <algorithm>

namespace td::analysis {

namespace {

// Returns the definition of `method`. Its token is null if the method no longer exists.
CodeReference find_method(CodeIndex& index, const Dependency& method) {
  AssemblyFingerprint* assembly = index.load_assembly(method.path);
  return {assembly, assembly == nullptr ? Token() : assembly->get_token_hasher().find_method(method.key)};
}

// Returns true if the framework of `tests` runs all methods of a class on one instance.
bool has_shared_instances(const AssemblyFingerprint& tests) {
  const Metadata& metadata = tests.get_metadata();
  for (const Token row : metadata.get_rows(Table::assembly_ref)) {
    if (is_in_any_framework(tests.get_frameworks(), &FrameworkTraits::shared_instance_assemblies,
                            contains_name, metadata.get_string(row, column::assembly_ref_name))) {
      return true;
    }
  }
  return false;
}

bool has_shared_state(AssemblyFingerprint& tests, Token type) {
  const Metadata& metadata = tests.get_metadata();
  if (type.get_table() != Table::type_def) {
    return get_full_name(metadata, type) != "System.Object";
  }
  constexpr std::uint32_t k_literal = 0x40;
  const bool shares_instance = has_shared_instances(tests);
  for (const Token field : metadata.get_list(type, column::type_fields)) {
    const std::uint32_t flags = metadata.get_number(field, column::field_flags);
    if ((flags & k_literal) == 0 && (shares_instance || (flags & flag::member_static) != 0)) {
      return true;
    }
  }
  // A fixture arrives through the constructor or a property.
  for (const Token method : metadata.get_list(type, column::type_methods)) {
    bool has_fixture = false;
    if (const std::string_view name = get_member_name(metadata, method);
        name == ".ctor" || name.starts_with("set_")) {
      for_each_type(metadata, method, [&](Token parameter) {
        const std::string_view parameter_type = get_type_name(metadata, parameter);
        has_fixture =
            has_fixture || (parameter != type &&
                            !is_in_any_framework(tests.get_frameworks(), &FrameworkTraits::per_test_types,
                                                 contains_name, parameter_type));
      });
    }
    if (has_fixture) {
      return true;
    }
  }
  return false;
}

} // namespace

std::set<StateWrite> find_method_writes(BuildOutput& build, const Dependency& method) {
  StateAnalyzer& analyzer = get_state_analyzer(build);
  const CodeReference definition = find_method(analyzer.get_index(), method);
  return definition.token ? analyzer.find_writes(definition) : std::set<StateWrite>();
}

std::set<StateWrite> find_new_method_writes(BuildOutput& build, const std::string& class_name,
                                            const std::set<Hash>& recorded_methods) {
  StateAnalyzer& analyzer = get_state_analyzer(build);
  AssemblyFingerprint* tests = analyzer.get_index().load_test_assembly();
  std::set<StateWrite> writes;
  if (tests != nullptr) {
    const Token test_class = tests->get_token_hasher().find_type(TokenHasher::get_type_key(class_name));
    for (const Token type : fingerprint::list_base_types(tests->get_metadata(), test_class)) {
      for (const Token method : type.get_table() == Table::type_def
                                    ? tests->get_metadata().get_list(type, column::type_methods)
                                    : assembly::Rows()) {
        if (!recorded_methods.contains(tests->get_token_hasher().get_method_key(method))) {
          std::ranges::copy(analyzer.find_writes({tests, method}), std::inserter(writes, writes.end()));
        }
      }
    }
  }
  return writes;
}

std::set<Hash> find_called_methods(BuildOutput& build, const std::vector<Dependency>& methods) {
  CodeIndex& index = get_state_analyzer(build).get_index();
  std::vector<CodeReference> pending;
  for (const Dependency& method : methods) {
    if (const CodeReference definition = find_method(index, method); definition.token) {
      pending.push_back(definition);
    }
  }
  std::set<Hash> keys;
  for (const CodeReference callee : index.find_transitive_callees(std::move(pending))) {
    keys.insert(callee.assembly->get_token_hasher().get_method_key(callee.token));
  }
  return keys;
}

bool are_methods_isolated(BuildOutput& build, const std::string& class_name) {
  AssemblyFingerprint* tests = build.get_cache().load_assembly(build.get_test_assembly());
  const Token type =
      tests == nullptr ? Token() : tests->get_token_hasher().find_type(TokenHasher::get_type_key(class_name));
  return type && !fingerprint::has_matching_base_type(tests->get_metadata(), type, [&](Token level) {
           return has_shared_state(*tests, level);
         });
}

} // namespace td::analysis
