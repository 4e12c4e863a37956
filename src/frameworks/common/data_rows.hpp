#pragma once

// Some frameworks serialize each data row in discovery, and may run the test with the deserialized copy. For
// most types this executes only the framework's code. A custom row is one whose serialization can execute
// other code, such as a custom serializer or the property accessors of a data contract.

#include "td/assembly/metadata.hpp"
#include "td/base/files.hpp"
#include "td/frameworks/test_case.hpp"
#include "td/model/test_class.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace td::frameworks {

// The test methods of an assembly that may have custom rows.
class DataRowIndex {
public:
  // Reads the metadata of `assembly`. If that fails, every method may have custom rows. `constant_attributes`
  // are the CLR names of the framework's attributes that supply no rows, or only compile-time constants.
  DataRowIndex(const fs::path& assembly, const StringList& constant_attributes);

  // Returns true if a selected method of `classes` may have custom rows.
  bool has_custom_rows(const std::vector<TestClass>& classes) const;
  // Returns true if `method` of `class_name` has one of `attributes`, and has no custom rows.
  bool is_standard_test(const std::string& class_name, const std::string& method,
                        const StringList& attributes) const;

private:
  struct ClassMethods {
    std::multimap<std::string, std::string> attributes; // Maps method names to the CLR names of attributes.
    std::set<std::string> with_custom_rows;
    bool has_external_base = false;
  };

  // Returns true if a selected test of `test_class` may be declared in another assembly.
  static bool may_inherit_tests(const TestClass& test_class, const ClassMethods& methods);
  void read_classes(const assembly::Metadata& metadata, const StringList& constant_attributes);

  std::map<std::string, ClassMethods> m_classes;
};

} // namespace td::frameworks
