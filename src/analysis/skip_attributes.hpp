#pragma once

#include "imports.hpp"

namespace td::analysis {

// Returns the traits of the framework whose namespace contains the type `type_name`, or empty traits if there
// is none.
const SkipTraits& find_skip_traits(FrameworkTraitsList frameworks, std::string_view type_name);

} // namespace td::analysis
