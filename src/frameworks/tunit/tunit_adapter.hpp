#pragma once

#include "td/frameworks/adapter.hpp"
#include "td/frameworks/test_names.hpp"

#include <memory>

namespace td::frameworks::tunit {

const FrameworkAdapter& get_tunit_adapter();
// Returns a resolver for the uids of the TUnit tests in an assembly that defines `names`.
std::unique_ptr<TestNameResolver> create_uid_resolver(AssemblyNames names);

} // namespace td::frameworks::tunit
