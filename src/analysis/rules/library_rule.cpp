#include "library_rule.hpp"

#include <algorithm>

namespace td::analysis {

std::span<const LibraryRule* const> get_library_rules() {
  static const LibraryRule* const k_rules[] = {&get_auto_mapper_rule(),
                                               &get_blazor_rule(),
                                               &get_database_driver_rule(),
                                               &get_dependency_injection_rule(),
                                               &get_entity_framework_rule(),
                                               &get_fluent_validation_rule(),
                                               &get_json_configuration_rule(),
                                               &get_mediatr_rule(),
                                               &get_mvc_rule(),
                                               &get_noda_time_rule(),
                                               &get_openapi_comments_rule(),
                                               &get_routing_rule(),
                                               &get_scrutor_rule(),
                                               &get_static_web_assets_rule()};
  return k_rules;
}

const std::vector<Scanner>& get_all_scanners() {
  static const std::vector<Scanner> k_scanners = [] {
    std::vector<Scanner> scanners;
    for (const LibraryRule* rule : get_library_rules()) {
      std::ranges::move(rule->get_scanners(), std::back_inserter(scanners));
    }
    return scanners;
  }();
  return k_scanners;
}

CallEffect find_call_effect(std::string_view type_name, std::string_view method_name) {
  for (const LibraryRule* rule : get_library_rules()) {
    if (const CallEffect effect = rule->classify_call(type_name, method_name);
        effect != CallEffect::unknown) {
      return effect;
    }
  }
  return CallEffect::unknown;
}

TypeUsage find_type_usage(std::string_view type_name) {
  for (const LibraryRule* rule : get_library_rules()) {
    if (const TypeUsage usage = rule->classify_type(type_name); usage != TypeUsage::unknown) {
      return usage;
    }
  }
  return TypeUsage::unknown;
}

TypeUsage find_member_usage(std::string_view type_name, std::string_view member_name) {
  for (const LibraryRule* rule : get_library_rules()) {
    if (const TypeUsage usage = rule->classify_member(type_name, member_name); usage != TypeUsage::unknown) {
      return usage;
    }
  }
  return TypeUsage::unknown;
}

std::set<std::uint32_t> find_attribute_filters(const std::vector<trace_log::LogEntry>& entries) {
  std::set<std::uint32_t> modules;
  for (const LibraryRule* rule : get_library_rules()) {
    modules.merge(rule->find_attribute_filters(entries));
  }
  return modules;
}

} // namespace td::analysis
