#pragma once

#include "common/data_rows.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/model/test_class.hpp"
#include "td/model/test_result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace td::frameworks::xunit {

enum class MajorVersion { v2, v3 };

// Returns the content of the module's xunit.runner.json, which has no members if the file is absent or
// malformed.
Json read_runner_config(const Configuration& configuration);
// Returns true unless the run settings or xunit.runner.json disable the pre-enumeration of theories.
bool is_pre_enumeration_enabled(const Configuration& configuration);

// Returns true for xUnit 3 under VSTest, which drops each test case that fails to deserialize. If none
// remains, it runs all tests of the assembly, without the user's filter.
bool can_ignore_selection(MajorVersion version, const Configuration& configuration);
// Returns true if `result` shows that this has happened: xUnit reported only test cases that were not
// selected.
bool has_deserialization_fallback(const ModuleResult& result);

// Finds the theories whose rows run a custom serializer: IXunitSerializable, IXunitSerializer, IParsable or a
// union.
class TheoryRows {
public:
  TheoryRows(MajorVersion version, const Configuration& configuration);

  // Returns true if the user's run may serialize a custom row of `classes`.
  bool has_custom_rows(const std::vector<TestClass>& classes);
  // Prevents the fallback that can_ignore_selection describes. Returns the classes of `selection` plus one
  // discovered test that always deserializes, or all discovered classes if there is no such test. Returns
  // std::nullopt if `selection` needs no addition.
  std::optional<std::vector<TestClass>> add_deserializable_test(const Selection& selection);

private:
  bool is_deserializable(const std::string& class_name, const std::string& method) const;
  bool has_custom_serializers();

  MajorVersion m_version;
  fs::path m_assembly;
  bool m_can_ignore_selection;
  std::optional<DataRowIndex> m_index; // Unset if xUnit serializes no rows.
  std::optional<bool> m_has_custom_serializers;
};

} // namespace td::frameworks::xunit
