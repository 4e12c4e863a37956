#pragma once

#include "startup_context.hpp"

namespace td::analysis {

constexpr std::string_view k_view_attribute = "RazorCompiledItemAttribute";

// A Razor view or page, as an assembly attribute declares it.
struct CompiledView {
  std::string path; // A result of normalize_view_path.
  Hash checksum = 0;
  bool is_page = false;

  // Returns true if it may be the page with the route value `page_name`, in lower case, in any area.
  bool may_be_page(std::string_view page_name) const;
};

// Returns true if `entry` is a query of an assembly's views.
bool is_view_query(const LogEntry& entry);

// Returns `path` in a form that is equal for all paths that MVC treats as equal.
std::string normalize_view_path(std::string_view path);

// Returns the views in the first-party assemblies whose views were queried.
std::vector<CompiledView> list_compiled_views(const StartupContext& context);

} // namespace td::analysis
