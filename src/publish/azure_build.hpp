#pragma once

#include "td/publish/reporter.hpp"

#include <string>

namespace td::publish {

struct AzureStep {
  std::string name; // Empty if the agent does not set it.
  int attempt = 1;
};

// The Azure Pipelines build in which td runs.
struct AzureBuild {
  std::string project_url; // Has no trailing slash.
  std::string token;
  int id = 0;
  AzureStep stage;
  AzureStep phase;
  AzureStep job;
};

// Returns true if the variable `name` equals "true", ignoring case.
bool is_variable_true(const VariableLookup& variables, const std::string& name);

// Reads the build from the agent's `variables`. Throws Error with the name of a missing or invalid variable.
AzureBuild read_azure_build(const VariableLookup& variables);

} // namespace td::publish
