#pragma once

#include "support/sandbox.hpp"

#include <catch2/catch.hpp>

namespace td::testing {

// Returns the ASP.NET Core assembly `file_name` with the major version 99. The host prefers it to the shared
// framework's.
inline std::string make_unknown_version(const std::string& file_name) {
  const int major_version =
      std::stoi(platform::get_variable("TD_TEST_FRAMEWORK").value_or("net11.0").substr(3));
  const fs::path dotnet = fs::canonical(platform::find_program("dotnet").value());
  std::string bytes;
  for (const fs::directory_entry& framework :
       fs::directory_iterator(dotnet.parent_path() / "shared/Microsoft.AspNetCore.App")) {
    if (std::stoi(framework.path().filename()) == major_version) {
      bytes = read_file(framework.path() / file_name);
    }
  }
  // The row of the Assembly table starts with the id of SHA-1 and the four parts of the version.
  std::string row("\x04\x80\0\0\0\0\0\0\0\0\0\0", 12);
  row[4] = static_cast<char>(major_version);
  bytes.at(bytes.find(row) + 4) = 99;
  REQUIRE(bytes.find(row) == std::string::npos);
  return bytes;
}

} // namespace td::testing
