#pragma once

#include "imports.hpp"

#include <optional>

namespace td::analysis {

// A call that only registers a service or maps a route, with arguments that have no side effects.
struct Registration {
  enum class Kind : std::uint8_t { service, keyed_service, route } kind{};
  // The name of the service type's definition, or of the handler's declaring type.
  std::string type_name;
  std::string handler_name;
  // Covers the call, its arguments, its conventions, and its position among the method's other code.
  Hash checksum = 0;
};

// A method, split into its registrations and the remainder of its code.
struct RegistrationCode {
  // In code order, including those of the callees that do nothing else.
  std::vector<Registration> registrations;
  // The methods that the method's own registrations create delegates for.
  std::set<Token> handlers;
  Hash remainder_checksum = 0;
  bool is_registration_only = false;
  bool returns_first_argument = false;
};

// Splits the methods of the first-party assemblies in one directory, and caches the results.
class RegistrationParser {
public:
  explicit RegistrationParser(BuildOutput& build) : m_build(build) {}

  // `path` is the Dependency::path of the assembly that defines `method`.
  const RegistrationCode& parse_method(const std::string& path, Token method);
  // Returns the code of the method that the call operand `callee` in the assembly at `path` names, or null
  // unless that is a static first-party method that does nothing but register.
  const RegistrationCode* find_registration_only_callee(const std::string& path, Token callee);
  // Returns the path of the first-party assembly that defines `type`, a TypeDef or TypeRef in that at `path`.
  std::optional<std::string> find_defining_assembly(const std::string& path, Token type);

private:
  BuildOutput& m_build;
  std::map<std::pair<std::string, Token>, RegistrationCode> m_methods;
  std::size_t m_call_depth = 0;
};

} // namespace td::analysis
