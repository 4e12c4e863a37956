#include "td/analysis/log_settings.hpp"
#include "td/frameworks/traits.hpp"

#include <catch2/catch.hpp>

using namespace td;
using trace_log::ModuleRole;

TEST_CASE("the log settings give the modules of the runtime, the frameworks and the libraries their roles") {
  const fingerprint::Checkout checkout{.root = "/checkout",
                                       .assemblies = {{"Shop.dll", 1}},
                                       .framework_traits = frameworks::get_framework_traits()};
  const std::string encoded =
      encode_settings(analysis::make_log_settings(checkout, "/checkout/bin/Tests.dll"));
  const auto [file_name, expected_role] = GENERATE(table<std::string, ModuleRole>({
      {"Shop.dll", ModuleRole::first_party},
      {"Newtonsoft.Json.dll", ModuleRole::library},
      {"System.Linq.dll", ModuleRole::runtime},
      {"System.Data.SqlClient.dll", ModuleRole::library},
      {"System.Diagnostics.Process.dll", ModuleRole::process_launcher},
      {"System.Diagnostics.StackTrace.dll", ModuleRole::incidental},
      {"Swashbuckle.AspNetCore.SwaggerGen.dll", ModuleRole::watched_library},
      {"Microsoft.VisualStudio.TestPlatform.ObjectModel.dll", ModuleRole::runner},
      {"Microsoft.VisualStudio.TestPlatform.TestFramework.dll", ModuleRole::assertion_framework},
      {"nunit.framework.dll", ModuleRole::assertion_framework},
      {"TUnit.Engine.dll", ModuleRole::runner},
      {"xunit.v3.core.dll", ModuleRole::runner},
      {"xunit.assert.dll", ModuleRole::library},
  }));
  CAPTURE(file_name);
  CHECK(trace_log::SettingsView(encoded.c_str()).get_module_role("/checkout/bin/" + file_name) ==
        expected_role);
}
