#pragma once

#include "startup/startup_context.hpp"

namespace td::analysis {

// Sets the parts of `result` that describe the models of EF Core. Returns an empty part unless the log shows
// each entity type that the process can have observed.
ModelPart analyze_entities(const StartupContext& context, StartupResult& result);

} // namespace td::analysis
