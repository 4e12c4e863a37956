#include "theory_rows.hpp"

#include "td/assembly/image.hpp"
#include "td/assembly/structure.hpp"
#include "td/base/error.hpp"
#include "td/base/text.hpp"

#include <algorithm>
#include <array>

namespace td::frameworks::xunit {

namespace {

constexpr const char* k_test_attribute = "Xunit.FactAttribute";
constexpr const char* k_theory_attribute = "Xunit.TheoryAttribute";

// Returns true if the assembly at `path` refers to one of the extension points of xUnit's serializer.
bool has_serializer_reference(const fs::path& path, MajorVersion version) {
  constexpr std::array k_xunit_types{"IXunitSerializable", "IXunitSerializationInfo", "IXunitSerializer",
                                     "RegisterXunitSerializerAttribute"};
  constexpr std::array k_xunit3_types{"IParsable`1", "UnionAttribute", "IUnion"};
  try {
    const MappedFile file(path);
    const assembly::Image image(file.get_bytes());
    for (const assembly::Table table : {assembly::Table::type_ref, assembly::Table::type_def}) {
      for (const assembly::Token type : image.get_metadata().get_rows(table)) {
        const std::string_view name = get_type_name(image.get_metadata(), type);
        if (std::ranges::count(k_xunit_types, name) > 0 ||
            (version == MajorVersion::v3 && std::ranges::count(k_xunit3_types, name) > 0)) {
          return true;
        }
      }
    }
    return false;
  } catch (const Error&) {
    return false; // The file is a native library.
  }
}

} // namespace

Json read_runner_config(const Configuration& configuration) {
  for (const fs::path& file : {fs::path(configuration.assembly).replace_extension(".xunit.runner.json"),
                               configuration.assembly.parent_path() / "xunit.runner.json"}) {
    // xUnit ignores a file that it cannot parse.
    if (fs::exists(file)) {
      return Json::parse(read_text_file(file), nullptr, /*allow_exceptions=*/false);
    }
  }
  return {};
}

bool is_pre_enumeration_enabled(const Configuration& configuration) {
  const std::string setting = configuration.settings.get_value("xUnit.PreEnumerateTheories");
  return setting.empty() ? get_member(read_runner_config(configuration), "preEnumerateTheories") != false
                         : !equals_ignoring_case(setting, "false");
}

bool can_ignore_selection(MajorVersion version, const Configuration& configuration) {
  return version == MajorVersion::v3 && configuration.runner == TestRunner::vstest;
}

bool has_deserialization_fallback(const ModuleResult& result) {
  return result.tests.empty() &&
         result.host_failure.find("Result reported for unknown test case") != std::string::npos;
}

TheoryRows::TheoryRows(MajorVersion version, const Configuration& configuration)
    : m_version(version), m_assembly(configuration.assembly),
      m_can_ignore_selection(can_ignore_selection(version, configuration)) {
  if (is_pre_enumeration_enabled(configuration)) {
    m_index.emplace(m_assembly, StringList{k_test_attribute, k_theory_attribute, "Xunit.InlineDataAttribute",
                                           "Xunit.TraitAttribute"});
  }
}

bool TheoryRows::has_custom_serializers() {
  if (!m_has_custom_serializers) {
    std::error_code error;
    m_has_custom_serializers = std::ranges::any_of(
        fs::directory_iterator(m_assembly.parent_path(), error), [&](const fs::directory_entry& entry) {
          const std::string name = entry.path().filename().string();
          const bool is_framework =
              name.starts_with("xunit.") || name.starts_with("Microsoft.") || name.starts_with("System.");
          return name.ends_with(".dll") && (!is_framework || entry.path() == m_assembly) &&
                 has_serializer_reference(entry.path(), m_version);
        });
  }
  return *m_has_custom_serializers;
}

bool TheoryRows::has_custom_rows(const std::vector<TestClass>& classes) {
  return m_index && m_index->has_custom_rows(classes) && has_custom_serializers();
}

bool TheoryRows::is_deserializable(const std::string& class_name, const std::string& method) const {
  return m_index && m_index->is_standard_test(class_name, method, {k_test_attribute, k_theory_attribute});
}

std::optional<std::vector<TestClass>> TheoryRows::add_deserializable_test(const Selection& selection) {
  const auto has_deserializable_test = [&](const TestClass& test_class) {
    return std::ranges::any_of(test_class.methods, [&](const std::string& method) {
      return is_method_selected(test_class, method) && is_deserializable(test_class.name, method);
    });
  };
  if (!m_index || !m_can_ignore_selection ||
      std::ranges::any_of(selection.classes, has_deserializable_test) || !has_custom_serializers()) {
    return std::nullopt;
  }
  for (const TestClass& discovered : selection.discovered_classes) {
    const auto method = std::ranges::find_if(discovered.methods, [&](const std::string& name) {
      return is_deserializable(discovered.name, name);
    });
    if (method != discovered.methods.end()) {
      std::vector<TestClass> classes = selection.classes;
      const auto selected = std::ranges::find(classes, discovered.name, &TestClass::name);
      (selected == classes.end() ? classes.emplace_back(discovered) : *selected)
          .selected_methods.push_back(*method);
      return classes;
    }
  }
  return selection.discovered_classes;
}

} // namespace td::frameworks::xunit
