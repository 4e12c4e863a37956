#include "version_reads.hpp"

#include "hook_handler.hpp"
#include "log_writer.hpp"

#include <algorithm>

namespace td::tracer {

void log_versions_in_type_name(ClassId type, bool is_qualified) {
  struct Part {
    ClassId type;
    bool has_assembly_name;
    bool is_argument = false;
  };
  for (std::vector<Part> pending{{type, is_qualified}}; !pending.empty();) {
    const Part part = pending.back();
    pending.pop_back();
    if (const ClassId element = runtime::get_element_type(part.type)) {
      pending.push_back({element, part.has_assembly_name});
    } else if (const Definition definition = runtime::get_class_definition(part.type);
               definition.module != 0) {
      if (part.has_assembly_name) {
        log_module_event(Event::version_read, definition.module);
      }
      for (const ClassId argument : runtime::get_type_arguments(part.type)) {
        pending.push_back({argument, true, true});
      }
    } else if (!part.is_argument) {
      // The runtime does not report the target type of a pointer or reference. A type argument cannot be
      // either.
      log_record_once({.event = Event::version_read});
    }
  }
}

void log_versions_in_message(std::u16string_view message) {
  constexpr std::u16string_view k_version_prefix = u", Version=";
  constexpr std::size_t k_max_name_length = 255;
  for (std::size_t end = 0; (end = message.find(k_version_prefix)) != std::u16string_view::npos;
       message.remove_prefix(end + k_version_prefix.size())) {
    const std::u16string_view name = message.substr(0, end).substr(end - std::min(end, k_max_name_length));
    // A message need not be valid Unicode. Only the suffix of a name is compared, so its ASCII suffix
    // suffices.
    const auto start = std::find_if(name.rbegin(), name.rend(), [](char16_t unit) { return unit > 0x7F; });
    append_record({.event = Event::version_read}, std::string(start.base(), name.end()));
  }
}

} // namespace td::tracer
