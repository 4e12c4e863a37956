#pragma once

#include <cstdint>
#include <string_view>

// What the methods that an EF Core model or migration calls can affect.
namespace td::analysis {

// In ascending order of reach.
enum class ModelScope : std::uint8_t {
  entity, // Only new objects, and the entity types or tables that the calling statement names.
  model,  // Any part of the model or the schema, and nothing else.
  unknown,
};

// In these functions, `type_name` is a full name.

// Returns the scope of a call of `method_name`, which is not first-party. `is_generic` is true if the method
// has type arguments.
ModelScope classify_model_call(std::string_view type_name, std::string_view method_name, bool is_generic);
// Returns true if the static fields of `type_name` are constants.
bool has_constant_fields(std::string_view type_name);

bool is_builder_type(std::string_view type_name);
// Returns true if code that configures a builder of `type_name` names the entity types or tables concerned,
// itself or through the builder's type arguments.
bool is_named_builder_type(std::string_view type_name);
bool is_migration_builder_type(std::string_view type_name);
bool is_seed_method(std::string_view method_name);

} // namespace td::analysis
