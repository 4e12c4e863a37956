#include "data_rows.hpp"

#include "td/assembly/image.hpp"
#include "td/assembly/signature.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"
#include "test_metadata.hpp"

#include <algorithm>

namespace td::frameworks {

namespace {

bool has_custom_parameter(const assembly::Metadata& metadata, assembly::Token method) {
  const assembly::Bytes signature = metadata.get_blob(method, assembly::column::method_signature);
  return assembly::count_parameters(signature) > 0 && !has_only_builtin_types(metadata, signature);
}

} // namespace

DataRowIndex::DataRowIndex(const fs::path& assembly, const StringList& constant_attributes) {
  try {
    const MappedFile file(assembly);
    read_classes(assembly::Image(file.get_bytes()).get_metadata(), constant_attributes);
  } catch (const Error&) {
    m_classes.clear();
  }
}

void DataRowIndex::read_classes(const assembly::Metadata& metadata, const StringList& constant_attributes) {
  const auto is_constant_data = [&](const Attribute& attribute) {
    return is_platform_type(attribute.type) || std::ranges::count(constant_attributes, attribute.type) > 0;
  };
  for (const assembly::Token type : metadata.get_rows(assembly::Table::type_def)) {
    const TypeHierarchy hierarchy = read_hierarchy(metadata, type);
    ClassMethods& methods = m_classes[get_full_name(metadata, type)];
    methods.has_external_base = hierarchy.has_external_base;
    for (const assembly::Token ancestor : hierarchy.types) {
      for (const assembly::Token method : metadata.get_list(ancestor, assembly::column::type_methods)) {
        const std::vector<Attribute> attributes = read_attributes(metadata, method);
        const std::string_view name = metadata.get_string(method, assembly::column::method_name);
        for (const Attribute& attribute : attributes) {
          methods.attributes.emplace(name, attribute.type);
        }
        if (!std::ranges::all_of(attributes, is_constant_data) && has_custom_parameter(metadata, method)) {
          methods.with_custom_rows.emplace(name);
        }
      }
    }
  }
}

bool DataRowIndex::has_custom_rows(const std::vector<TestClass>& classes) const {
  const auto has_custom_method = [&](const TestClass& test_class) {
    const auto found = m_classes.find(test_class.name);
    if (found == m_classes.end()) {
      return true;
    }
    const auto is_selected = [&](const std::string& method) {
      return is_method_selected(test_class, method);
    };
    return std::ranges::any_of(found->second.with_custom_rows, is_selected) ||
           (found->second.has_external_base && may_inherit_tests(test_class, found->second));
  };
  return std::ranges::any_of(classes, has_custom_method);
}

bool DataRowIndex::may_inherit_tests(const TestClass& test_class, const ClassMethods& methods) {
  return test_class.methods.empty() ||
         std::ranges::any_of(test_class.methods, [&](const std::string& method) {
           return is_method_selected(test_class, method) && !methods.attributes.contains(method);
         });
}

bool DataRowIndex::is_standard_test(const std::string& class_name, const std::string& method,
                                    const StringList& attributes) const {
  const auto found = m_classes.find(class_name);
  if (found == m_classes.end() || found->second.with_custom_rows.contains(method)) {
    return false;
  }
  const auto [first, last] = found->second.attributes.equal_range(method);
  return std::any_of(first, last,
                     [&](const auto& entry) { return std::ranges::count(attributes, entry.second) > 0; });
}

} // namespace td::frameworks
