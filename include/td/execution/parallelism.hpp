#pragma once

#include "td/execution/module.hpp"
#include "td/frameworks/parallelism.hpp"
#include "td/model/test_class.hpp"

// What the user's `dotnet test` command runs at the same time.
namespace td::execution {

// Returns the parallelism of `classes`, which are those of the built `module`. It is serial if the settings
// or the assemblies are unreadable.
frameworks::Parallelism read_parallelism(const Module& module, const std::vector<TestClass>& classes,
                                         std::size_t processor_count);

// Returns the maximum number of modules that run at once under `arguments`.
std::size_t get_max_module_count(const test_config::TestArguments& arguments, std::size_t processor_count);

// Returns true if `module` may run while its project runs for another target framework.
bool can_overlap_frameworks(const Module& module);

} // namespace td::execution
