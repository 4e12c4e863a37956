#pragma once

#include "sandbox.hpp"

// Generates the files of small .NET projects. Each `extra_xml` is inserted into the Project element.
namespace td::testing {

// Returns a Directory.Build.props that targets TD_TEST_FRAMEWORK, or net11.0 if that variable is unset. It
// enables implicit usings, and disables build steps that no test needs.
std::string make_build_props(const std::string& extra_xml = "");
std::string make_solution(const Strings& project_paths);

// Returns a project file. Each of `references` is a package, as in "xunit/2.9.3", or a relative project path.
std::string make_project(const Strings& references = {}, const std::string& extra_xml = "",
                         const std::string& sdk = "Microsoft.NET.Sdk");
// Returns a project file that compiles Ran.cs. `references` must include the test framework.
std::string make_test_project(const Strings& references, const std::string& extra_xml = "");
// Returns a project file that compiles Ran.cs and uses xUnit 2 under VSTest.
std::string make_xunit_project(const Strings& references, const std::string& extra_xml = "");

// Returns the source of the xUnit class `name`, whose one test passes `name` and a lambda with the body
// `condition` to Ran.That.
std::string make_xunit_class(const std::string& name, const std::string& condition);

} // namespace td::testing
