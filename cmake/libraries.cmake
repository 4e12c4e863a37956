# Every library comes from the distribution; scripts/build installs the packages.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
# Several modules use header-only parts of Boost, and all must use the version that was found.
include_directories(SYSTEM ${Boost_INCLUDE_DIRS})
find_package(CLI11 REQUIRED)
find_package(CURL REQUIRED)
find_package(fmt REQUIRED)
# In fmt 12.2, fmt/core.h declares fmt::format only with this definition.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
pkg_check_modules(libgit2 REQUIRED IMPORTED_TARGET libgit2)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
