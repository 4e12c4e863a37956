// Swashbuckle loads the compiler's XML documentation on an application's first request, whatever the request
// is. Until it generates an OpenAPI document, only a failure to load the file can affect a test.

#include "library_rule.hpp"
#include "library_usage.hpp"
#include "td/assembly/structure.hpp"

#include <algorithm>
#include <map>

namespace td::analysis {

using namespace assembly;
using trace_log::Event;
using trace_log::LogEntry;

namespace {

constexpr std::string_view k_generator_module = "Swashbuckle.AspNetCore.SwaggerGen.dll";

// Returns true if `method` is the one through which a filter copies comments into a document. The filters do
// not expose the comments otherwise.
bool is_comment_filter(const Metadata& metadata, Token method) {
  return get_member_name(metadata, method).starts_with("Apply") &&
         get_type_name(metadata, get_declaring_type(metadata, method)).starts_with("XmlComments");
}

// Returns true if `metadata` references FilterDescriptor, through which other code can get the loaded files
// from the options.
bool has_filter_descriptor_reference(const Metadata& metadata) {
  for (const Token type : metadata.get_rows(Table::type_ref)) {
    if (get_type_name(metadata, type) == "FilterDescriptor" &&
        get_namespace(metadata, type).starts_with("Swashbuckle.")) {
      return true;
    }
  }
  return false;
}

// Returns true if any code in `entries` may have read the comments that Swashbuckle loaded.
bool may_have_used_comments(const std::vector<LogEntry>& entries) {
  std::map<std::uint32_t, std::vector<Token>> compiled; // Indexed by module number.
  for (const LogEntry& entry : entries) {
    if (entry.event == Event::watched_method_compiled) {
      compiled[entry.module].emplace_back(entry.number);
    }
  }
  return has_matching_module(entries, [&](const LogEntry& entry, const Image& image) {
    return has_filter_descriptor_reference(image.get_metadata()) ||
           std::ranges::any_of(compiled[entry.module],
                               [&](Token method) { return is_comment_filter(image.get_metadata(), method); });
  });
}

class SwashbuckleRule final : public LibraryRule {
public:
  // It reads the actions through ApiExplorer, which is hooked.
  bool is_known_consumer(std::string_view file_name, TypeUsage usage) const override {
    return file_name == k_generator_module && usage == TypeUsage::all_endpoints;
  }

  std::vector<trace_log::ModuleRoleRule> get_module_roles() const override {
    return {{std::string(k_generator_module), trace_log::ModuleRole::watched_library}};
  }

  std::set<std::uint32_t> find_load_only_modules(const std::vector<LogEntry>& entries) const override {
    std::set<std::uint32_t> modules;
    for (const auto& [number, file_name] : trace_log::get_module_names(entries)) {
      if (file_name.starts_with(k_generator_module)) {
        modules.insert(number);
      }
    }
    const bool has_read_file = std::ranges::any_of(entries, [&](const LogEntry& entry) {
      return entry.event == Event::file_read && modules.contains(entry.caller);
    });
    return has_read_file && !may_have_used_comments(entries) ? modules : std::set<std::uint32_t>();
  }
};

} // namespace

const LibraryRule& get_openapi_comments_rule() {
  static const SwashbuckleRule k_rule;
  return k_rule;
}

} // namespace td::analysis
