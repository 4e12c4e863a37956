#pragma once

#include "code_index.hpp"
#include "model_api.hpp"

namespace td::analysis {

// The names by which code identifies the entity types and tables that it affects.
struct ModelSubjects {
  std::set<std::string> type_names; // Without namespaces and numbers of type parameters.
  std::set<std::string> literals;   // Results of fold_name.

  void merge(const ModelSubjects& other) {
    type_names.insert(other.type_names.begin(), other.type_names.end());
    literals.insert(other.literals.begin(), other.literals.end());
  }
};

// A statement of ModelScope::entity. In a migration it has only literals, and otherwise only type names.
struct EntityStatement {
  ModelSubjects subjects;
  Hash checksum = 0; // Also covers its position among the method's other code.
  bool has_seed_data = false;
};

// A method, split into its entity statements and the remainder of its code.
struct ModelCode {
  bool has_builder_parameter = false;
  std::vector<EntityStatement> statements;
  Hash remainder_checksum = 0; // k_absent if the remainder is empty.
  bool has_seed_data_in_remainder = false;
  // The following cover the entire method and its callees.
  ModelScope scope = ModelScope::unknown;
  ModelSubjects subjects;
  // The callees of the statements whose scope is known.
  std::set<CodeReference> callees;
  // The code may pass on what it reads of the entire model, or may run SQL.
  bool exposes_entire_model = false;
};

// Splits first-party methods, and caches the results.
class ModelParser {
public:
  explicit ModelParser(CodeIndex& index) : m_index(index) {}

  const ModelCode& parse_method(CodeReference method);
  CodeIndex& get_index() const { return m_index; }

private:
  CodeIndex& m_index;
  std::map<CodeReference, ModelCode> m_methods;
  std::size_t m_call_depth = 0;
};

// Returns the name of `type` as ModelSubjects::type_names has it.
std::string get_simple_name(const Metadata& metadata, Token type);

// Returns true if `method` belongs to a ModelSnapshot, which EF Core only compares with the model.
bool is_snapshot_method(CodeReference method);

// Returns the hash of the code of `method` that a canary cannot attribute to entity types.
Hash compute_model_guard(ModelParser& parser, CodeReference method);

} // namespace td::analysis
