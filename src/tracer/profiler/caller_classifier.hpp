#pragma once

#include "log_writer.hpp"

namespace td::tracer {

struct Caller {
  Origin origin = Origin::user;
  std::uint32_t module = 0; // See Record::caller.

  bool operator==(const Caller&) const = default;
};

// Determines the Caller of an event from the modules of the managed stack frames, innermost first.
class CallerClassifier {
public:
  // Returns false once the frames that follow cannot change the result.
  bool add_frame(std::uint32_t module_number, ModuleRole role) {
    if (m_module == 0 && role != ModuleRole::runtime) {
      m_module = module_number;
    }
    switch (role) {
    case ModuleRole::runtime:
    case ModuleRole::process_launcher:
      return true;
    case ModuleRole::assertion_framework:
      m_origin = Origin::runner; // Unless an outer frame has another origin.
      return true;
    case ModuleRole::runner:
      m_origin = Origin::runner;
      break;
    case ModuleRole::incidental:
      m_origin = Origin::incidental;
      break;
    case ModuleRole::watched_library:
      m_origin = Origin::watched_library;
      break;
    case ModuleRole::scanner:
      m_origin = Origin::scanner;
      break;
    case ModuleRole::library:
    case ModuleRole::first_party:
      m_origin = Origin::user;
    }
    return false;
  }

  Caller get_caller() const { return {m_origin, m_module}; }

private:
  Origin m_origin = Origin::user;
  std::uint32_t m_module = 0;
};

} // namespace td::tracer
