#pragma once

#include "caller_classifier.hpp"
#include "runtime.hpp"

#include <memory>
#include <set>

// Tracks the modules of this process and their roles.
namespace td::tracer {

struct Module {
  std::uint32_t number = 0; // The value of Record::module.
  ModuleRole role = ModuleRole::runtime;
  // Null unless the module is first-party.
  std::shared_ptr<const std::set<std::uint32_t>> startup_methods;
};

void add_module(ModuleId id, const ModuleSource& source);
Module find_module(ModuleId id);

// Returns the origin and the module of the managed code that called into the runtime on this thread.
Caller find_caller();

// Returns the number of the first-party module that a scan is for, or 0 if there is none: the outermost on
// the stack if first-party code makes the scan, and the innermost if a library does.
std::uint32_t find_first_party_caller();

} // namespace td::tracer
